//! The tests under which the result of an operation is used.
//!
//! LLVM has turned `d != 0 ? x / d : 0` into a division and a selection, and the back end would turn it
//! back. In new code, the division must raise no exception where it is not selected.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::exceptions::{Raises, raises};
use crate::llvm::{Block, Instruction, Opcode, Value};

/// The most tests for one operation.
const TESTS: usize = 4;

/// The most parts that a test is split into.
const PARTS: usize = 16;

/// The most levels of operations in a test that is moved before what it guards.
const DEPTH: usize = 3;

/// Tests, each with the outcome that it must have.
pub type Tests = Vec<(Value, bool)>;

/// Those of a block's operations, each of which is also moved after its tests. `test_for` gives the test
/// under which the block goes on to another, and `in_later` those of a use in a later block, given
/// its own, as far as they are known by the end of this block.
pub fn sink(
    block: Block,
    test_for: impl Fn(Block) -> Option<(Value, bool)>,
    in_later: impl Fn(Instruction, Block, Option<(Value, bool)>) -> Tests,
) -> FxHashMap<Instruction, Tests> {
    let mut all = FxHashMap::<Instruction, Tests>::default();
    let instructions = Vec::from_iter(block.instructions());
    // An operation that has moved counts as being where its first user is, but before that.
    let mut order: FxHashMap<Instruction, (usize, usize)> =
        instructions.iter().enumerate().map(|(index, &each)| (each, (index, usize::MAX))).collect();
    let (original, mut moves) = (order.clone(), FxHashMap::<usize, Instruction>::default());
    for (index, &operation) in instructions.iter().enumerate().rev() {
        let is_movable =
            operation.is_pure() && operation.opcode() != Opcode::Phi && !operation.ty().is_void();
        let uses = if is_movable { operation.value().uses() } else { Vec::new() };
        let tests_of = |&(user, operand): &(Instruction, usize)| -> Tests {
            let is_earlier = |other: Value| {
                other
                    .as_instruction()
                    .and_then(|each| original.get(&each))
                    .is_none_or(|own| own.0 < index)
            };
            let is_phi = user.opcode() == Opcode::Phi;
            let home = if is_phi { user.incoming()[operand].1 } else { user.block() };
            let arm = (user.opcode() == Opcode::Select && operand > 0)
                .then(|| (user.operand(0), operand == 1));
            if home != block {
                let parts = in_later(user, home, arm).into_iter();
                // Out of a loop, LLVM may have taken the operation first and its test after it.
                let is_free = |each: Instruction| !all.contains_key(&each);
                return parts
                    .filter(|part| follows_from(part.0, &is_earlier, &is_free, DEPTH))
                    .collect();
            } else if is_phi {
                let parts = test_for(user.block()).map(implied).unwrap_or_default();
                let is_usable =
                    |&(at, part): &(usize, (Value, bool))| at == 0 || is_earlier(part.0);
                return parts.into_iter().enumerate().filter(is_usable).map(|own| own.1).collect();
            }
            let own = match user.opcode() {
                opcode @ (Opcode::And | Opcode::Or) if user.ty().integer_bits() == Some(1) => {
                    // The back end tests the first side first, even if LLVM has made that anew.
                    let is_guard = |test: Value| match is_bare_comparison(user.operand(0), block) {
                        true => operand == 1,
                        false => is_earlier(test),
                    };
                    Some((user.operand(1 - operand), opcode == Opcode::And))
                        .filter(|test| is_guard(test.0))
                }
                _ => arm,
            };
            all.get(&user).into_iter().flatten().copied().chain(own).flat_map(implied).collect()
        };
        let shared = uses.iter().map(tests_of).reduce(|mut a, b| {
            a.retain(|test| b.contains(test));
            a
        });
        let Some(tests) = shared.map(fewest).filter(|tests| !tests.is_empty()) else { continue };
        let place = |(user, _): &(Instruction, usize)| match order.get(user) {
            Some(own) if user.opcode() != Opcode::Phi => own.0,
            _ => instructions.len() - 1,
        };
        let first = uses.iter().map(place).min().expect("it has a use");
        operation.move_before(moves.insert(first, operation).unwrap_or(instructions[first]));
        order.insert(operation, (first, index));
        all.insert(operation, tests);
    }
    raise_tests(block, &all);
    all
}

/// Whether a value is earlier, or follows from such values by operations that wait for no test.
fn follows_from(
    value: Value,
    is_earlier: &impl Fn(Value) -> bool,
    is_free: &impl Fn(Instruction) -> bool,
    depth: usize,
) -> bool {
    is_earlier(value)
        || value.as_instruction().is_some_and(|each| {
            depth > 0
                && each.is_pure()
                && is_free(each)
                && each
                    .operands()
                    .into_iter()
                    .all(|own| follows_from(own, is_earlier, is_free, depth - 1))
        })
}

/// Whether a test compares what a block has not computed, so that none of its operations waits for another test.
fn is_bare_comparison(test: Value, block: Block) -> bool {
    let is_computed = |own: Instruction| {
        own.block() == block && !matches!(own.opcode(), Opcode::Load | Opcode::Phi)
    };
    test.as_instruction().is_some_and(|own| {
        matches!(own.opcode(), Opcode::FCmp | Opcode::ICmp)
            && !own.operands().into_iter().filter_map(Value::as_instruction).any(is_computed)
    })
}

/// The sides of an `&&` that holds, or of an `||` that fails.
fn sides(test: Value, outcome: bool) -> Option<[Value; 2]> {
    let own = test.as_instruction()?;
    match (own.opcode(), outcome) {
        (Opcode::And, true) | (Opcode::Or, false) => Some([own.operand(0), own.operand(1)]),
        (Opcode::Select, _) => {
            let [kept, other] = if outcome { [1, 2] } else { [2, 1] }.map(|at| own.operand(at));
            (other.as_integer() == Some(-i64::from(!outcome))).then(|| [own.operand(0), kept])
        }
        _ => None,
    }
}

/// Tests whose outcomes together make that of another.
pub fn conjuncts(test: Value, outcome: bool) -> Tests {
    let (mut pending, mut found) = (vec![test], Vec::new());
    while let Some(test) = pending.pop() {
        match sides(test, outcome).filter(|_| found.len() + pending.len() < PARTS) {
            Some(parts) => pending.extend(parts),
            None => found.push((test, outcome)),
        }
    }
    found
}

/// A test, its sides, theirs, and so on.
pub fn implied((test, outcome): (Value, bool)) -> Tests {
    let (mut found, mut next) = (vec![(test, outcome)], 0);
    while let Some(&(test, _)) = found.get(next).filter(|_| found.len() < PARTS) {
        found.extend(sides(test, outcome).into_iter().flatten().map(|side| (side, outcome)));
        next += 1;
    }
    found
}

/// Without those that another implies, and without too many.
fn fewest(tests: Tests) -> Tests {
    let weaker = Vec::from_iter(tests.iter().flat_map(|&test| implied(test).split_off(1)));
    tests.into_iter().filter(|test| !weaker.contains(test)).unique().take(TESTS).collect()
}

/// The selection into whose arm the back end may move a slow operation, although LLVM has hoisted that out
/// of a loop.
pub fn late_user(operation: Instruction) -> Option<Instruction> {
    let is_slow = match operation.opcode() {
        Opcode::FDiv | Opcode::FRem => true,
        Opcode::Call => {
            raises(operation) == Raises::UnlessNan
                && operation.is_pure()
                && !operation.is_multiply_add()
        }
        _ => false,
    };
    let (user, operand) =
        is_slow.then(|| operation.value().uses())?.into_iter().exactly_one().ok()?;
    (user.opcode() == Opcode::Select && operand > 0 && user.block() != operation.block())
        .then_some(user)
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
