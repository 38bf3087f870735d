//! Keeps a guarded `sqrt` behind its test, in new code and in a function that has changed.
//!
//! The back end makes an instruction of the call, and takes that out of a loop that does not change its
//! operand, if it has a register to spare. Whether it has depends on all that stands around the loop.

use crate::exceptions::is_library_root;
use crate::generated::is_generated;
use crate::llvm::{Analyses, Builder, Instruction, Loop};
use crate::loops::is_fallback;

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let is_root = |each: &Instruction| each.is_call() && is_library_root(*each);
    let mut roots = Vec::from_iter(analyses.function.instructions().filter(is_root));
    if roots.is_empty() {
        return false;
    }
    let forest = analyses.loops();
    if !is_generated(analyses.function) && !forest.all().any(|own| is_fallback(analyses, own)) {
        return false;
    }
    roots.retain(|root| {
        let operand = root.operand(0).as_instruction();
        let stays = |own: Loop| operand.is_none_or(|each| !forest.contains(own, each.block()));
        forest.innermost(root.block()).is_some_and(stays)
    });
    for &root in &roots {
        root.set_operand(0, Builder::before(root).pinned(root.operand(0)));
    }
    !roots.is_empty()
}
