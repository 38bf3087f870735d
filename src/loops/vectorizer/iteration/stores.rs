//! Takes apart the stores to several arrays that LLVM has merged into one. That would be a scatter, which
//! might hit anything.
//!
//! ```text
//! (c ? a : b)[i] = x;    becomes    if (c) a[i] = x; else b[i] = x;
//! ```

use itertools::Itertools;

use super::Iteration;
use crate::analysis::pointer_uses;
use crate::llvm::{Builder, Instruction, Opcode, Value};

/// The most arrays of one store.
const ARRAYS: usize = 4;

/// One address that a phi or a selection chooses.
struct Arm {
    chosen: Value,
    base: Value,
    /// From the store's own address back to the base.
    offsets: Vec<Instruction>,
}

pub fn split(iteration: &Iteration) {
    let stores =
        iteration.analyses.function.instructions().filter(|each| each.opcode() == Opcode::Store);
    let merged = Vec::from_iter(stores.filter_map(|each| Some((each, arms(iteration, each)?))));
    if merged.is_empty() {
        return;
    }
    for (store, (choice, arms)) in merged {
        let builder = Builder::at_end_of(store.cut_before());
        let after = store.block();
        builder.locate_at(store.place());
        for (at, arm) in arms.iter().enumerate() {
            let rest = (at + 1 < arms.len()).then(|| {
                let [own, rest] = ["store", "others"].map(|name| builder.new_block(name));
                builder.branch(chooses(choice, arm.chosen), own, rest);
                builder.move_to(own);
                rest
            });
            let address = arm.offsets.iter().rev().fold(arm.base, |base, &offset| {
                let mut operands = offset.operands();
                operands[0] = base;
                builder.copy(offset, offset.ty(), &operands)
            });
            builder.copy(store, store.ty(), &[store.operand(0), address]);
            builder.jump(after);
            rest.inspect(|&own| builder.move_to(own));
        }
        store.erase();
    }
    iteration.analyses.forget();
}

/// Goes back from a pointer through the offsets that a test accepts.
fn peel(
    mut pointer: Value,
    offsets: &mut Vec<Instruction>,
    accepts: impl Fn(Instruction) -> bool,
) -> Value {
    while let Some(offset) = pointer
        .as_instruction()
        .filter(|&each| each.opcode() == Opcode::GetElementPtr && accepts(each))
    {
        offsets.push(offset);
        pointer = offset.operand(0);
    }
    pointer
}

fn arms(iteration: &Iteration, store: Instruction) -> Option<(Instruction, Vec<Arm>)> {
    let (analyses, mut shared) = (iteration.analyses, Vec::new());
    let choice = peel(store.operand(1), &mut shared, |_| true).as_instruction().filter(|each| {
        matches!(each.opcode(), Opcode::Phi | Opcode::Select)
            && !iteration.is_invariant(each.value())
            && !(each.opcode() == Opcode::Phi && analyses.heads_loop(each.block()))
    })?;
    let chosen = Vec::from_iter(pointer_uses::sources(choice).into_iter().unique());
    let is_known =
        |value: Value| value.as_instruction().is_none_or(|each| analyses.dominates(each, choice));
    let arm = |&chosen: &Value| {
        let mut offsets = shared.clone();
        let is_local = |each: Instruction| {
            !is_known(each.value()) && each.operands().into_iter().skip(1).all(is_known)
        };
        let base = peel(chosen, &mut offsets, is_local);
        (is_known(base) && !base.is_null() && !base.is_undefined()).then_some(Arm {
            chosen,
            base,
            offsets,
        })
    };
    let is_split = (2..=ARRAYS).contains(&chosen.len())
        && chosen.iter().map(|each| each.underlying_object()).all_unique();
    is_split.then_some(())?;
    Some((choice, chosen.iter().map(arm).collect::<Option<_>>()?))
}

/// Whether a phi or a selection has taken one of its operands, if that is not the last.
fn chooses(choice: Instruction, operand: Value) -> Value {
    if choice.opcode() == Opcode::Select {
        return choice.operand(0);
    }
    let builder = Builder::before(choice);
    let edges =
        choice.incoming().into_iter().map(|(own, from)| (builder.boolean(own == operand), from));
    builder.phi(builder.module.integer_type(1), &Vec::from_iter(edges)).value()
}
