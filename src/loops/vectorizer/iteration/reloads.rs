//! After a store or a call that may change a variable, LLVM loads it again, and a phi joins that with what
//! it had before. This takes the two to be equal. The checks will show that they are.

use indexmap::IndexSet;
use itertools::Itertools;

use super::Iteration;
use crate::llvm::{Block, Builder, Instruction, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;
use crate::loops::vectorizer::obstacle::{Obstacle, Result};
use crate::loops::vectorizer::screen::is_arithmetic_call;

/// The most values in a web of phis.
const WEB: usize = 64;

/// For the integers that `errno` might be, if an inner loop may set it.
pub fn across_errno(iteration: &Iteration, flow: &Flow) {
    let analyses = iteration.analyses;
    let is_inner = |each: &Instruction| flow.loops[flow.position(each.block())].is_some();
    let sets_errno = |each: &Instruction| {
        each.is_call() && !each.is_pure() && is_arithmetic_call(analyses, *each)
    };
    let is_integer_load =
        |each: &Instruction| each.opcode() == Opcode::Load && each.ty().integer_bits().is_some();
    let calls = Vec::from_iter(flow.instructions().filter(sets_errno));
    let loads = Vec::from_iter(flow.instructions().filter(is_integer_load));
    if !calls.iter().any(is_inner) || !loads.iter().any(is_inner) {
        return;
    }
    let classes = [vec![0; calls.len()], vec![1; loads.len()]].concat();
    Instruction::also_keep_apart(&[calls, loads].concat(), &classes);
    forward(iteration, "gvn,loop-mssa(licm<no-allowspeculation>),instsimplify");
    for phi in Vec::from_iter(analyses.function.blocks().into_iter().flat_map(Block::phis)) {
        if let Some(&[only]) = sources(phi.value()).as_deref()
            && phi.ty().integer_bits().is_some()
        {
            phi.replace(only);
        }
    }
    // The analysis must see again what they may change.
    let calls = Vec::from_iter(analyses.function.instructions().filter(sets_errno));
    Instruction::keep_apart(&calls, &vec![0; calls.len()]);
    analyses.forget();
}

/// Runs passes on what is yet to be checked. A load that they take for several stays, even if the
/// comparison of those folds: the checks are made for the loads that are left.
pub fn forward(iteration: &Iteration, passes: &str) {
    let (analyses, is_load) =
        (iteration.analyses, |each: &Instruction| each.opcode() == Opcode::Load);
    Vec::from_iter(analyses.function.instructions().filter(is_load))
        .into_iter()
        .for_each(|load| iteration.keep(load));
    analyses.forget();
    analyses.run_passes_quietly(passes);
    let (all, mut merged) = (iteration.kept(), IndexSet::new());
    let counts = all.iter().map(|&(_, value)| value).counts();
    for (call, value) in all {
        let is_alone =
            |own: Instruction| is_load(&own) && own.block() == call.block() && counts[&value] == 1;
        if !value.as_instruction().is_some_and(is_alone) {
            let Some(values) = sources(value) else { continue };
            merged.extend(values.into_iter().filter_map(Value::as_instruction).filter(is_load));
        }
        call.erase();
    }
    merged.into_iter().for_each(|load| iteration.keep(load));
    analyses.forget();
    analyses.run_passes_quietly("adce");
}

/// What a value may be, looking through phis and `freeze`.
fn sources(value: Value) -> Option<Vec<Value>> {
    let as_phi = |own: &Value| {
        own.as_instruction().filter(|each| matches!(each.opcode(), Opcode::Phi | Opcode::Freeze))
    };
    let (mut web, mut next) = (IndexSet::from([value]), 0);
    while let Some(own) = web.get_index(next) {
        web.extend(as_phi(own).into_iter().flat_map(Instruction::operands));
        next = Some(next + 1).filter(|_| web.len() <= WEB)?;
    }
    Some(web.into_iter().filter(|own| as_phi(own).is_none()).collect())
}

/// For the variables that are preloaded. Returns whether there was such a phi.
pub fn merge(iteration: &Iteration, flow: &Flow) -> Result<bool> {
    let builder = Builder::before(flow.blocks[0].terminator());
    let as_load = |value: Value| {
        let value = iteration.in_source(value).unwrap_or(value);
        value.as_instruction().filter(|each| each.opcode() == Opcode::Load)
    };
    let is_preload = |value: &Value| {
        value.as_instruction().is_some_and(|each| each.opcode() == Opcode::Load)
            && iteration.is_invariant(*value)
    };
    let merge = |phi: Value, reloaded: Value, others: &[Value]| {
        others.iter().for_each(|&other| iteration.equate(&builder, [reloaded, other]));
        phi.replace_all_uses_with(reloaded);
    };
    let (outputs, mut has_merged) = (iteration.outputs().ok_or(Obstacle::Uncountable)?, false);
    for (number, phi) in iteration.phis().into_iter().enumerate() {
        let (next, initial) = (outputs.next[number], outputs.initial[number]);
        let mut values = sources(next).unwrap_or_default();
        values.retain(|&each| each != phi);
        if let [reloaded] = values[..]
            && is_preload(&reloaded)
            && iteration.is_invariant(initial)
            && !initial.is_constant()
            && !phi.users().is_empty()
        {
            merge(phi, reloaded, &[initial]);
            has_merged = true;
        }
    }
    for phi in flow.blocks.iter().flat_map(|block| block.phis()) {
        let mut values = sources(phi.value()).unwrap_or_default();
        let Some(reloaded) = values.iter().copied().find(is_preload) else { continue };
        values.retain(|&each| each != reloaded);
        let tag = |value| as_load(value).map(Instruction::type_tag);
        let is_earlier_load = |&other: &Value| {
            iteration.is_invariant(other)
                && other.as_instruction().is_none()
                && tag(other) == tag(reloaded)
        };
        if values.iter().all(is_earlier_load) && !phi.value().users().is_empty() {
            merge(phi.value(), reloaded, &values);
            has_merged = true;
        }
    }
    Ok(has_merged)
}
