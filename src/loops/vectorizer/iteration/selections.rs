//! Turns small branches on integers into selections, and those into minima and maxima. Nested `MIN` macros
//! leave such branches.

use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Instruction, Opcode};

/// The most operations in a branch.
const SMALL: usize = 2;

const PASSES: &str =
    "simplifycfg,instcombine<no-verify-fixpoint>,gvn,instcombine<no-verify-fixpoint>";

pub fn form(analyses: Analyses) {
    let function = analyses.function;
    // A branch on floats may guard an exception.
    if function.instructions().any(|each| raises(each) != Raises::Never) {
        return;
    }
    let mut has_moved = false;
    for block in function.blocks() {
        let [from] = block.predecessors()[..] else { continue };
        let body = Vec::from_iter(block.instructions().filter(|&each| each != block.terminator()));
        let is_cheap = |each: &Instruction| matches!(each.opcode(), Opcode::Add | Opcode::Sub);
        if (1..=SMALL).contains(&body.len())
            && block.successors().len() == 1
            && from.successors().len() == 2
            && body.iter().all(is_cheap)
        {
            body.into_iter().for_each(|each| each.move_before(from.terminator()));
            has_moved = true;
        }
    }
    if has_moved {
        analyses.forget();
        analyses.run_passes_quietly(PASSES);
    }
}
