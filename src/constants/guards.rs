//! Keeps the tests around floating-point operations when the stores of a slot go.
//!
//! ```text
//! if (d != 0) s.q = x / d, s.found = 1;
//! ```
//!
//! Such stores keep LLVM from turning a branch into a selection, and from vectorizing its loop. Without
//! them it would divide before the test, which raises an exception that the plain build does not.

use itertools::Itertools;

use super::flow::Facts;
use super::slots::{Role, Slot, Slots};
use crate::analysis::hoisting::may_divide_by_zero;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Block, Builder, Instruction, Opcode};

const SIDE_EFFECT: &str = "llvm.sideeffect";

/// The arms of the branches beside or around the stores of some slots that could then run too early.
pub fn exposed<'s>(
    analyses: Analyses,
    slots: &Slots,
    changing: impl Iterator<Item = &'s Slot>,
    facts: &Facts,
) -> Vec<Block> {
    if analyses.target().is_gpu() {
        return Vec::new();
    }
    let forest = analyses.loops();
    let writes = changing.flat_map(|slot| slot.with_role(Role::Write)).filter(|write| {
        !write.user.is_lifetime_marker() && slots.is_fixed_field(write.user.operand(write.operand))
    });
    let homes = writes.map(|write| write.user.block()).unique().collect_vec();
    let loops = homes.iter().filter_map(|&home| forest.innermost(home)).unique();
    let leaves = loops.filter(|&own| forest.children(Some(own)).is_empty());
    let around = leaves.flat_map(|own| forest.blocks(own).to_vec());
    let beside = homes.iter().filter_map(|&home| branch_to(home));
    let is_exposed = |&arm: &Block| {
        branch_to(arm).is_some_and(|branch| {
            let (test, all) = (branch.operand(0), branch.block().successors());
            let test = branch.branch_condition().unwrap_or(test);
            // A selection by such a test may signal for a NaN.
            let compares = test.as_instruction().is_some_and(|own| own.opcode() == Opcode::FCmp);
            facts.constant(test).is_none()
                && all.into_iter().map(|to| forest.innermost(to)).all_equal()
                && (compares || arm.instructions().any(is_delicate))
                && !arm.instructions().any(|each| each.calls_intrinsic(SIDE_EFFECT))
        })
    };
    let arms = beside.flat_map(|branch| branch.block().successors()).chain(around);
    arms.unique().filter(is_exposed).collect()
}

/// For a division of integers, see `loops::guarded_divisions`.
fn is_delicate(operation: Instruction) -> bool {
    raises(operation) != Raises::Never || may_divide_by_zero(operation)
}

/// The branch or the switch that alone leads to a block.
fn branch_to(arm: Block) -> Option<Instruction> {
    let from = arm.predecessors().into_iter().unique().exactly_one().ok()?.terminator();
    (from.branch_condition().is_some() || from.opcode() == Opcode::Switch).then_some(from)
}

pub fn keep(arm: Block) {
    let builder = Builder::before(arm.start());
    let effect = builder.intrinsic(SIDE_EFFECT, builder.module.void_type(), &[]);
    // LLVM would hoist those of two arms as one.
    effect.as_instruction().expect("it is a call").add_call_attribute("nomerge");
}
