//! The code around an operation that is outside all loops, and that LLVM rounds in more than one way.
//!
//! The SLP vectorizer weighs the operation with all arithmetic that leads to it or from it, and LLVM folds it
//! into the phis there. So none of that may change, nor the branches that those phis join.

use std::collections::HashSet;

use itertools::Itertools;

use crate::llvm::{Analyses, Block, Instruction, Opcode, Value};

/// `None` if they touch what is to be changed.
pub fn surroundings(
    analyses: Analyses,
    operation: Instruction,
    changes: impl Fn(Instruction) -> bool,
) -> Option<HashSet<Instruction>> {
    let mut pending = Vec::from_iter(operation.block().instructions());
    let mut found = HashSet::from_iter(pending.iter().copied());
    while let Some(each) = pending.pop() {
        let is_computed = each.ty().scalar().is_floating_point() && each.opcode() != Opcode::Load;
        let users = if is_computed { each.value().users() } else { Vec::new() };
        if changes(each) {
            return None;
        }
        let is_number =
            |own: &Value| own.ty().scalar().is_floating_point() || own.ty().is_aggregate();
        let operands =
            each.operands().into_iter().filter(is_number).filter_map(Value::as_instruction);
        pending.extend(operands.chain(users).filter(|&own| found.insert(own)));
    }
    let joins = found.iter().filter(|each| each.opcode() == Opcode::Phi).map(|phi| phi.block());
    let ways_to =
        |join: Block| Block::reaching(join.predecessors(), analyses.dominators(join).nth(1));
    let branches = joins.unique().flat_map(ways_to);
    let is_near = branches.chain(operation.block().successors()).map(Block::start).any(&changes);
    // LLVM may forward what a loop has stored.
    let loads = found.iter().filter(|each| each.opcode() == Opcode::Load);
    let objects =
        HashSet::<Value>::from_iter(loads.map(|load| load.operand(0).underlying_object()));
    let is_read = |each: Instruction| {
        each.opcode() == Opcode::Store
            && changes(each)
            && objects.contains(&each.operand(1).underlying_object())
    };
    (!is_near && !analyses.function.instructions().any(is_read)).then_some(found)
}
