//! The tests under which the result of an operation is used.
//!
//! LLVM has turned `d != 0 ? x / d : 0` into a division and a selection, and the back end would turn it
//! back. In vectors, the division must raise no exception in the lanes that do not select it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::exceptions::is_float;
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;

/// The most tests for one operation.
const TESTS: usize = 4;

/// Tests, each with the outcome that it must have.
pub type Tests = Vec<(Value, bool)>;

/// Also moves each such operation after its tests.
pub fn sink(flow: &Flow) -> FxHashMap<Instruction, Tests> {
    sink_into_branches(flow);
    let mut all = FxHashMap::<Instruction, Tests>::default();
    for (at, block) in flow.blocks.iter().enumerate().skip(1) {
        let instructions = Vec::from_iter(block.instructions());
        // An operation that has moved counts as being where its first user is, but before that.
        let mut order: FxHashMap<Instruction, (usize, usize)> = instructions
            .iter()
            .enumerate()
            .map(|(index, &each)| (each, (index, usize::MAX)))
            .collect();
        let (original, mut moves) = (order.clone(), FxHashMap::<usize, Instruction>::default());
        for (index, &operation) in instructions.iter().enumerate().rev() {
            let is_movable = operation.is_pure()
                && operation.opcode() != Opcode::Phi
                && !operation.ty().is_void();
            let uses = if is_movable { operation.value().uses() } else { Vec::new() };
            let tests_of = |&(user, operand): &(Instruction, usize)| -> Tests {
                if user.opcode() == Opcode::Phi {
                    let is_direct =
                        user.incoming()[operand].1 == *block && flow.tested(at).is_some();
                    return Vec::from_iter(
                        is_direct.then(|| flow.test_for(at, flow.position(user.block()))).flatten(),
                    );
                } else if user.block() != *block {
                    return Vec::new();
                }
                let is_earlier = |other: Value| {
                    other
                        .as_instruction()
                        .and_then(|each| original.get(&each))
                        .is_none_or(|own| own.0 < index)
                };
                let own = match user.opcode() {
                    Opcode::Select if operand > 0 => Some((user.operand(0), operand == 1)),
                    opcode @ (Opcode::And | Opcode::Or) if user.ty().integer_bits() == Some(1) => {
                        Some((user.operand(1 - operand), opcode == Opcode::And))
                            .filter(|test| is_earlier(test.0))
                    }
                    _ => None,
                };
                all.get(&user).into_iter().flatten().copied().chain(own).take(TESTS).collect()
            };
            let shared = uses.iter().map(tests_of).reduce(|mut a, b| {
                a.retain(|test| b.contains(test));
                a
            });
            let Some(tests) = shared.filter(|tests| !tests.is_empty()) else { continue };
            let place = |(user, _): &(Instruction, usize)| match user.opcode() {
                Opcode::Phi => instructions.len() - 1,
                _ => order[user].0,
            };
            let first = uses.iter().map(place).min().expect("it has a use");
            operation.move_before(moves.insert(first, operation).unwrap_or(instructions[first]));
            order.insert(operation, (first, index));
            all.insert(operation, tests);
        }
        raise_tests(*block, &all);
    }
    all
}

/// A test may have moved too, and past an operation that needs it.
fn raise_tests(block: Block, all: &FxHashMap<Instruction, Tests>) {
    let mut later = FxHashSet::from_iter(block.instructions());
    for user in Vec::from_iter(block.instructions()) {
        let mut pending = vec![user];
        while let Some(&each) = pending.last() {
            let tests = all.get(&each).into_iter().flatten().map(|&(test, _)| test);
            let mut inputs =
                each.operands().into_iter().chain(tests).filter_map(Value::as_instruction);
            match inputs.find(|input| {
                each.opcode() != Opcode::Phi && later.contains(input) && !pending.contains(input)
            }) {
                Some(input) => pending.push(input),
                None => {
                    if later.remove(&each) && each != user {
                        each.move_before(user);
                    }
                    pending.pop();
                }
            }
        }
    }
}

/// Moves floating-point operations into the branch that has all their uses, as the back end will.
fn sink_into_branches(flow: &Flow) {
    for (at, block) in flow.blocks.iter().enumerate().skip(1).rev() {
        for operation in Vec::from_iter(block.instructions()).into_iter().rev() {
            let has_floats = operation
                .operands()
                .iter()
                .chain([&operation.value()])
                .any(|each| is_float(each.ty()));
            if !has_floats || !operation.is_pure() || operation.opcode() == Opcode::Phi {
                continue;
            }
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
