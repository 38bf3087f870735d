//! Tests each branch on data outside the loops that do not change it, as the cost model assumes. Skipped
//! work then stays skipped, and the rest can be vectorized.

use crate::llvm::{Analyses, Block, Loop, LoopForest, Value};
use crate::loops::limits;

/// On a version with a branch on data that its innermost loop does not change.
pub const SKIPS: &str = "ferrite-skips";

const BY_LLVM: &str = "loop-mssa(licm<no-allowspeculation>,simple-loop-unswitch<nontrivial>),\
    simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-deletion),simplifycfg";

const TIDY: &str =
    "simplifycfg,early-cse<memssa>,loop-mssa(licm<no-allowspeculation>),loop(loop-deletion)";

pub fn function(analyses: Analyses) {
    analyses.run_passes(BY_LLVM);
    // LLVM's budget ends at a loop with a few such branches.
    for _ in 0..limits::UNSWITCHINGS {
        let forest = analyses.loops();
        let Some((own, test)) =
            forest.all().find_map(|own| Some((own, steady_test(&forest, own)?)))
        else {
            return;
        };
        if !analyses.make_invariant(own, test) {
            return;
        }
        analyses.unswitch(own, &[test]);
        let branches = forest.blocks(own).iter().map(|block| block.terminator());
        for branch in branches.filter(|branch| branch.branch_condition() == Some(test)) {
            branch.set_operand(0, test.ty().constant(1));
        }
        analyses.forget();
        analyses.run_passes(TIDY);
    }
}

/// Of a branch within a small innermost loop.
fn steady_test(forest: &LoopForest, own: Loop) -> Option<Value> {
    let blocks = forest.blocks(own);
    let is_small =
        || blocks.iter().flat_map(|block| block.instructions()).count() <= limits::UNSWITCHED;
    let is_inside = |block: Block| forest.contains(own, block);
    let stays = |block: &&Block| block.successors().into_iter().all(is_inside);
    let mut tests =
        blocks.iter().filter(stays).filter_map(|block| block.terminator().branch_condition());
    let is_steady = |test: &Value| test.as_instruction().is_some_and(|own| !is_inside(own.block()));
    (forest.children(Some(own)).is_empty() && is_small()).then(|| tests.find(is_steady))?
}
