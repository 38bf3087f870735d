//! Keeps the tests around floating-point operations when the stores of a slot go, or a loop gets simpler.
//!
//! ```text
//! if (d != 0) s.q = x / d, s.found = 1;
//! ```
//!
//! Such stores keep LLVM from turning a branch into a selection, and from vectorizing its loop. Without
//! them it would divide before the test, which raises an exception that the plain build does not.

use std::cell::LazyCell;

use itertools::Itertools;

use super::flow::Facts;
use super::slots::{Role, Slot, Slots};
use crate::analysis::forecast;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Block, Opcode, Value};

/// The arms that could run too early once some slots have changed.
pub fn exposed(analyses: Analyses, slots: &Slots, changing: &[&Slot], facts: &Facts) -> Vec<Block> {
    if changing.is_empty() || analyses.target().is_gpu() {
        return Vec::new();
    }
    let forest = analyses.loops();
    let is_exposed = |&arm: &Block| {
        branch_to(arm).is_some_and(|(from, test)| {
            // A selection by such a test may signal for a NaN.
            let compares = test.as_instruction().is_some_and(|own| own.opcode() == Opcode::FCmp);
            facts.constant(test).is_none()
                && from.successors().into_iter().map(|to| forest.innermost(to)).all_equal()
                && (compares || arm.instructions().any(|each| raises(each) != Raises::Never))
                && !arm.is_kept_behind_branch()
        })
    };
    let writes = changing.iter().flat_map(|slot| slot.with_role(Role::Write)).filter(|write| {
        !write.user.is_lifetime_marker() && slots.is_fixed_field(write.user.operand(write.operand))
    });
    let homes = writes.map(|write| write.user.block()).unique().collect_vec();
    let beside =
        homes.iter().filter_map(|&home| branch_to(home)).flat_map(|(from, _)| from.successors());
    let mut folding = analyses.function.blocks();
    let is_forwarded = |value: Value| !value.is_constant() && facts.constant(value).is_some();
    folding.retain(|block| block.instructions().flat_map(|each| each.operands()).any(is_forwarded));
    let loops = homes.iter().chain(&folding).filter_map(|&block| forest.innermost(block)).unique();
    let leaves = loops.filter(|&own| forest.children(Some(own)).is_empty());
    let arms = beside.chain(leaves.flat_map(|own| forest.blocks(own).to_vec()));
    let vectorized = LazyCell::new(|| forecast::vectorized_loops(analyses));
    let is_masked_anyway =
        |arm| forest.innermost(arm).is_some_and(|own| vectorized.contains_key(&own.header()));
    arms.unique().filter(is_exposed).filter(|&arm| !is_masked_anyway(arm)).collect()
}

fn tested(block: Block) -> Option<Value> {
    let end = block.terminator();
    end.branch_condition().or_else(|| (end.opcode() == Opcode::Switch).then(|| end.operand(0)))
}

/// The block whose test alone leads to another, with that test.
fn branch_to(arm: Block) -> Option<(Block, Value)> {
    let from = arm.predecessors().into_iter().unique().exactly_one().ok()?;
    Some((from, tested(from)?))
}
