//! Takes back LLVM's speculation: each operation goes where its result is wanted.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::exceptions::is_float;
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::arms::{self, Tests};
use crate::loops::vectorizer::flow::Flow;

/// Returns the tests under which results are used.
pub fn sink(flow: &Flow) -> FxHashMap<Instruction, Tests> {
    for operation in Vec::from_iter(flow.instructions()) {
        arms::late_user(operation).inspect(|&select| operation.move_before(select));
    }
    sink_into_branches(flow);
    let mut all = FxHashMap::<Instruction, Tests>::default();
    for (at, &block) in flow.blocks.iter().enumerate().skip(1).rev() {
        // LLVM may have taken both an operation and its test out of an inner loop.
        let in_later = |user, home, arm| {
            let own = all.get(&user).into_iter().flatten().copied().chain(arm);
            tests_between(flow, at, home).chain(own).flat_map(arms::implied).collect()
        };
        let is_known = |test: Instruction| flow.find(test.block()).is_some_and(|own| own <= at);
        let own = arms::sink(block, |to| test_for(flow, at, flow.position(to)), in_later, is_known);
        all.extend(own);
    }
    all
}

fn test_for(flow: &Flow, from: usize, to: usize) -> Option<(Value, bool)> {
    flow.tested(from).and_then(|_| flow.test_for(from, to))
}

/// The tests on the way from a block to one that it dominates.
fn tests_between(flow: &Flow, first: usize, later: Block) -> impl Iterator<Item = (Value, bool)> {
    let last = flow.find(later).filter(|at| flow.subtree(first).contains(at));
    let way = std::iter::successors(last, move |&at| (at > first).then(|| flow.parents[at]));
    way.filter(move |&at| at > first && flow.predecessors[at] == [flow.parents[at]])
        .filter_map(|at| test_for(flow, flow.parents[at], at))
}

/// Moves floating-point operations, and what follows from them, into the branch that has all their uses, as
/// the back end will.
fn sink_into_branches(flow: &Flow) {
    for (at, block) in flow.blocks.iter().enumerate().skip(1).rev() {
        let mut movable = IndexSet::<Instruction>::new();
        for each in
            block.instructions().filter(|each| each.is_pure() && each.opcode() != Opcode::Phi)
        {
            let follows = |value: Value| {
                is_float(value.ty())
                    || value.as_instruction().is_some_and(|own| movable.contains(&own))
            };
            if each.operands().into_iter().chain([each.value()]).any(follows) {
                movable.insert(each);
            }
        }
        for operation in movable.into_iter().rev() {
            let place = |(user, operand): (Instruction, usize)| match user.opcode() {
                Opcode::Phi => flow.position(user.incoming()[operand].1),
                _ => flow.position(user.block()),
            };
            let places = Vec::from_iter(operation.value().uses().into_iter().map(place));
            let above = std::iter::successors(places.first().copied(), |&own| {
                (own > at).then(|| flow.parents[own])
            });
            let mut common = above.filter(|&own| {
                own > at && flow.loops[own] == flow.loops[at] && !flow.is_certain[own]
            });
            let target =
                common.find(|&own| places.iter().all(|each| flow.subtree(own).contains(each)));
            target.inspect(|&own| operation.move_before(flow.blocks[own].start()));
        }
    }
}
