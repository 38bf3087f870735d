//! Takes each inner loop of invariant length to run at least once. The checks will show that it does.
//! What such a loop writes is then sure to be written, and what it reads can be loaded early.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Iteration;
use crate::llvm::{Instruction, Opcode, Predicate, Value};
use crate::loops::vectorizer::flow::Flow;

/// Operations between a length and a test of it.
const DEPTH: usize = 4;

/// The greatest constant in a test whether a loop is empty.
const SHORT: i64 = 4;

/// Returns whether there was such a test.
pub fn assume_entered(iteration: &Iteration, flow: &Flow, doubtful: &FxHashSet<Value>) -> bool {
    let guards = |header: usize| {
        let ends = flow.exits(header).filter_map(|(from, _)| flow.tested(from));
        let bounds = Vec::from_iter(ends.flat_map(|end| sources(end, 2 * DEPTH)));
        let above =
            std::iter::successors(Some(header), |&at| Some(flow.parents[at]).filter(|&at| at > 0));
        let is_fixed = |&at: &usize| {
            !flow.is_certain[at]
                && flow.tested(flow.parents[at]).is_some_and(|own| iteration.is_invariant(own))
        };
        let guard = |at: usize| {
            let (test, outcome) =
                flow.test_for(flow.parents[at], at).filter(|_| flow.predecessors[at].len() == 1)?;
            let is_bound =
                sources(length(test, outcome)?, DEPTH).iter().any(|each| bounds.contains(each));
            (is_bound && !doubtful.contains(&test)).then_some((test, outcome))
        };
        // A loop that some option switches on may well be empty.
        above.filter(is_fixed).map(guard).collect::<Option<Vec<_>>>()
    };
    assume_all(iteration, flow.headers().filter_map(guards).flatten())
}

/// The same for the invariant tests that lead to an error, so that other branches on them fold.
pub fn assume_no_error(iteration: &Iteration, flow: &Flow, doubtful: &FxHashSet<Value>) -> bool {
    let tests = (0..flow.blocks.len()).filter_map(|at| flow.error_test(at));
    let is_open = |test: Value| {
        iteration.is_invariant(test) && !test.is_constant() && !doubtful.contains(&test)
    };
    assume_all(iteration, tests.filter(|own| is_open(own.0)))
}

/// Returns whether there was any test.
fn assume_all(iteration: &Iteration, tests: impl Iterator<Item = (Value, bool)>) -> bool {
    let tests = Vec::from_iter(tests.unique_by(|own| own.0));
    for &(test, outcome) in &tests {
        iteration.assume(test, test.ty().constant(outcome.into()));
    }
    !tests.is_empty()
}

/// What a test shows not to be zero or very small.
fn length(test: Value, outcome: bool) -> Option<Value> {
    let (a, predicate, b) = test.as_instruction()?.comparison()?;
    let is_short =
        |each: Value| each.as_integer().is_some_and(|own| (-SHORT..=SHORT).contains(&own));
    match (predicate, outcome) {
        (Predicate::Less { .. }, true) => is_short(a).then_some(b),
        (Predicate::Less { .. } | Predicate::Equal, false) | (Predicate::NotEqual, true) => {
            is_short(b).then_some(a)
        }
        _ => None,
    }
}

/// The parameters and the loads that an integer is computed from.
fn sources(value: Value, depth: usize) -> Vec<Value> {
    let is_arithmetic = |each: &Instruction| !matches!(each.opcode(), Opcode::Load | Opcode::Phi);
    match value.as_instruction().filter(is_arithmetic) {
        _ if value.is_constant() || depth == 0 => Vec::new(),
        Some(each) => {
            each.operands().into_iter().take(3).flat_map(|own| sources(own, depth - 1)).collect()
        }
        None => vec![value],
    }
}
