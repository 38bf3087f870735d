//! Takes the additions of a conditional sum out of their branches, so that only those are left to run
//! lane by lane.
//!
//! ```text
//! if (x > 0) sum += x;    becomes    sum += x > 0 ? x : -0.0;
//! ```

use rustc_hash::FxHashSet;

use super::Iteration;
use crate::llvm::{Builder, Instruction, Opcode, Value};
use crate::loops::vectorizer::analysis::{adds_to, neutral};
use crate::loops::vectorizer::flow::Flow;

pub fn make_unconditional(iteration: &Iteration, flow: &Flow) {
    let Some(outputs) = iteration.outputs() else { return };
    for (phi, initial) in iteration.phis().into_iter().zip(outputs.initial) {
        let (mut sums, mut has_moved) = (FxHashSet::from_iter([phi]), false);
        for each in Vec::from_iter(flow.instructions()) {
            let (arms, at) = (arms(each), flow.position(each.block()));
            let is_inner = !flow.is_outermost(at);
            if is_inner && (!phi.ty().is_floating_point() || each.allows_reassociation()) {
                continue;
            }
            let is_sum = |&arm: &usize| sums.contains(&each.operand(arm));
            if is_inner && each.opcode() == Opcode::Phi {
                // There a branch keeps terms from their list, and masked lanes add a zero.
                has_moved |= arms.iter().any(is_sum) && sums.insert(each.value());
            } else if !arms.is_empty() && arms.iter().all(is_sum) {
                sums.insert(each.value());
                while pull_out(each, &mut sums) {
                    has_moved = true;
                }
            } else if accumulator(each, &sums).is_some() {
                sums.insert(each.value());
            }
        }
        if has_moved && phi.ty().is_floating_point() && !initial.is_constant() {
            // Even to add a zero to one raises an exception.
            let builder = Builder::before(flow.blocks[0].terminator());
            let (no, signalling) =
                (builder.boolean(false), builder.module.integer_type(32).constant(1));
            iteration.equate(
                &builder,
                [builder.intrinsic("llvm.is.fpclass", no.ty(), &[initial, signalling]), no],
            );
        }
    }
}

/// The operands that a phi or a select chooses among.
fn arms(choice: Instruction) -> Vec<usize> {
    match choice.opcode() {
        Opcode::Phi => (0..choice.operands().len()).collect(),
        Opcode::Select => vec![1, 2],
        _ => Vec::new(),
    }
}

/// The one operand of an addition that is a sum.
fn accumulator(addition: Instruction, sums: &FxHashSet<Value>) -> Option<usize> {
    let operands = addition.operands();
    let mut found = (0..operands.len()).filter(|&at| sums.contains(&operands[at]));
    found.next().filter(|&at| adds_to(addition, at) && found.next().is_none())
}

/// Moves the last addition of one arm after the choice.
fn pull_out(choice: Instruction, sums: &mut FxHashSet<Value>) -> bool {
    let movable = |arm: usize| {
        let addition = choice.operand(arm).as_instruction()?;
        let at = accumulator(addition, sums).filter(|_| addition.value().users() == [choice])?;
        Some((arm, addition, at))
    };
    let Some((arm, addition, at)) = arms(choice).into_iter().find_map(movable) else {
        return false;
    };
    let (ty, builder, mut operands) = (choice.ty(), Builder::before(choice), addition.operands());
    for (index, operand) in operands.iter_mut().enumerate().filter(|(index, _)| *index != at) {
        let mut terms = choice.operands();
        arms(choice).into_iter().for_each(|each| terms[each] = neutral(addition, index));
        terms[arm] = *operand;
        *operand = builder.copy(choice, ty, &terms);
    }
    choice.set_operand(arm, operands[at]);
    let after = choice.next().filter(|_| choice.opcode() == Opcode::Select);
    builder.move_before(after.unwrap_or(choice.block().start()));
    builder.locate_at(addition.place());
    let moved = builder.copy(addition, ty, &operands);
    choice.value().replace_all_uses_with(moved);
    let moved = moved.as_instruction().expect("a copy is not folded");
    moved.set_operand(at, choice.value());
    sums.remove(&addition.value());
    sums.insert(moved.value());
    addition.erase();
    true
}
