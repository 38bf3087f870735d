//! Moves the test of a vector loop's size out of the small loops around it.
//!
//! ```text
//! for (...)                                        if (is long) the nest on the left
//!   if (is long) vector loop, then the rest        else for (...) the original
//!   else the original
//! ```
//!
//! Short runs then pay for no test, and their loop starts where the source's does.

use indexmap::IndexMap;

use crate::contraction;
use crate::llvm::{Analyses, Instruction, Loop, LoopForest, Value};
use crate::loops::limits;

pub fn hoist(analyses: Analyses, tests: &[Instruction]) {
    // LLVM might round a copy in another way.
    if contraction::is_open(analyses) {
        return;
    }
    let (forest, mut by_loop) = (analyses.loops(), IndexMap::<Loop, Vec<Value>>::new());
    for test in tests {
        let leaves = |&own: &Loop| {
            is_worth_a_copy(&forest, own) && analyses.make_invariant(own, test.value())
        };
        if let Some(outermost) = forest.around(test.block()).take_while(leaves).last() {
            by_loop.entry(outermost).or_default().push(test.value());
        }
    }
    for (&own, tests) in &by_loop {
        let is_inside = |&other: &Loop| other != own && forest.contains(own, other.header());
        if !by_loop.keys().any(is_inside) {
            analyses.unswitch(own, tests);
        }
    }
}

/// Beside a call of the user's, the test costs next to nothing.
fn is_worth_a_copy(forest: &LoopForest, own: Loop) -> bool {
    let all = || forest.blocks(own).iter().flat_map(|block| block.instructions());
    let is_light = |call: Instruction| {
        call.callee().is_some_and(|callee| {
            callee.is_intrinsic()
                || crate::generated::is_generated(callee)
                || callee.name().starts_with("ferrite_")
        }) && call.is_copyable_call()
    };
    all().count() <= limits::UNSWITCHED
        && all().all(|each| !each.is_call() || is_light(each))
        && forest.blocks(own).iter().all(|block| block.has_splittable_edges())
}
