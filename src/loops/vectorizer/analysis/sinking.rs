//! Takes back LLVM's speculation: each operation goes where its result is wanted.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::exceptions::{Raises, is_float, raises};
use crate::llvm::{Block, Builder, Instruction, Opcode, Value};
use crate::loops::arms::{self, Tests};
use crate::loops::vectorizer::flow::Flow;

/// The most copies of one operation, and the most levels of its operands that are copied with it.
const COPIES: usize = 8;
const DEPTH: usize = 6;

/// Returns the tests under which results are used.
pub fn sink(flow: &Flow) -> FxHashMap<Instruction, Tests> {
    for operation in Vec::from_iter(flow.instructions()) {
        arms::late_user(operation).inspect(|&select| operation.move_before(select));
    }
    let all = sink_once(flow);
    let operations = Vec::from_iter(flow.instructions());
    let copied = operations.into_iter().filter(|&each| separate(flow, &all, each)).count();
    if copied > 0 { sink_once(flow) } else { all }
}

fn sink_once(flow: &Flow) -> FxHashMap<Instruction, Tests> {
    sink_into_branches(flow);
    let mut all = FxHashMap::<Instruction, Tests>::default();
    for (at, &block) in flow.blocks.iter().enumerate().skip(1).rev() {
        // LLVM may have taken both an operation and its test out of an inner loop.
        let in_later = |user, home, arm| {
            let own = all.get(&user).into_iter().flatten().copied().chain(arm);
            let tests = tests_between(flow, at, home).chain(own);
            let is_known = |test: Instruction| flow.find(test.block()).is_some_and(|own| own <= at);
            let parts = tests.flat_map(arms::implied);
            parts.filter(|(test, _)| test.as_instruction().is_none_or(is_known)).collect()
        };
        let own = arms::sink(block, |to| test_for(flow, at, flow.position(to)), in_later);
        all.extend(own);
    }
    all
}

/// LLVM makes one quotient of `d > 0 ? x / d : 0` and `d < 0 ? x / d : 0`, and no test then holds at all
/// its uses. This gives the uses under each test of an operand a copy of their own, and likewise the rest.
fn separate(flow: &Flow, all: &FxHashMap<Instruction, Tests>, operation: Instruction) -> bool {
    use Opcode::*;
    let (at, uses) = (flow.position(operation.block()), operation.value().uses());
    let tree = if at > 0 && uses.len() > 1 { partial_tree(operation, DEPTH) } else { Vec::new() };
    let operands = Vec::from_iter(
        tree.iter().filter(|&&each| is_partial(each)).flat_map(|each| each.operands()),
    );
    let is_guard = |&(test, _): &(Value, bool)| {
        test.as_instruction()
            .is_some_and(|own| own.opcode() == FCmp && operands.contains(&own.operand(0)))
    };
    let tests_of = |each| all.get(&each).into_iter().flatten().copied();
    if tree.is_empty() || tests_of(operation).flat_map(arms::implied).any(|own| is_guard(&own)) {
        return false;
    }
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (user, index) in uses {
        let home = if user.opcode() == Phi { user.incoming()[index].1 } else { user.block() };
        let own = match user.opcode() {
            Select if index > 0 => Some((user.operand(0), index == 1)),
            Phi => flow.find(user.block()).and_then(|to| test_for(flow, flow.position(home), to)),
            _ => None,
        };
        let tests = own.into_iter().chain(tests_of(user)).chain(tests_between(flow, at, home));
        let tests = Vec::from_iter(tests.flat_map(arms::implied));
        if tests.is_empty() && way(flow, at, home).all(|own| flow.is_certain[own]) {
            return false;
        }
        groups.entry(tests.into_iter().find(is_guard)).or_default().push((user, index));
    }
    if !(2..=COPIES).contains(&groups.len()) {
        return false;
    }
    for uses in groups.values().skip(1) {
        let mut copies = FxHashMap::default();
        for &each in &tree {
            let operands = Vec::from_iter(
                each.operands().into_iter().map(|own| *copies.get(&own).unwrap_or(&own)),
            );
            copies
                .insert(each.value(), Builder::before(operation).copy(each, each.ty(), &operands));
        }
        uses.iter().for_each(|&(user, index)| user.set_operand(index, copies[&operation.value()]));
    }
    true
}

/// Whether an operation is of a kind that programs guard.
fn is_partial(operation: Instruction) -> bool {
    use Opcode::*;
    matches!(operation.opcode(), FDiv | FRem | FpToSi | FpToUi | Call)
        && raises(operation) != Raises::Never
        && !operation.is_multiply_add()
}

/// Those that serve `root` alone, and what leads from them to it, each after its operands.
fn partial_tree(root: Instruction, depth: usize) -> Vec<Instruction> {
    if depth == 0
        || !root.is_pure()
        || root.opcode() == Opcode::Phi
        || !is_float(root.ty()) && !is_partial(root)
    {
        return Vec::new();
    }
    let is_private =
        |each: &Instruction| each.block() == root.block() && each.value().uses().len() == 1;
    let inputs = root.operands().into_iter().filter_map(Value::as_instruction).filter(is_private);
    let mut tree = Vec::from_iter(inputs.flat_map(|each| partial_tree(each, depth - 1)));
    tree.extend((!tree.is_empty() || is_partial(root)).then_some(root));
    tree
}

fn test_for(flow: &Flow, from: usize, to: usize) -> Option<(Value, bool)> {
    flow.tested(from).and_then(|_| flow.test_for(from, to))
}

/// A block and its dominators, up to one that is left out.
fn way(flow: &Flow, first: usize, later: Block) -> impl Iterator<Item = usize> {
    let last = flow.find(later).filter(|at| flow.subtree(first).contains(at));
    let way = std::iter::successors(last, move |&at| (at > first).then(|| flow.parents[at]));
    way.filter(move |&at| at > first)
}

/// The tests on the way from a block to one that it dominates.
fn tests_between(flow: &Flow, first: usize, later: Block) -> impl Iterator<Item = (Value, bool)> {
    way(flow, first, later)
        .filter(move |&at| flow.predecessors[at] == [flow.parents[at]])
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
