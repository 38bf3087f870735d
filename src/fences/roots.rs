//! Keeps a guarded `sqrt` behind its test, in new code and in a function that has changed.
//!
//! The back end makes an instruction of the call, and takes that out of a loop that does not change its
//! operand, if it has a register to spare. Whether it has depends on all that stands around the loop.

use std::cell::LazyCell;

use crate::exceptions::is_library_root;
use crate::llvm::{Analyses, Builder, Instruction, Loop};
use crate::loops::is_fallback;

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let forest = LazyCell::new(|| analyses.loops());
    let invariant = Vec::from_iter(roots(analyses).filter(|root| {
        let operand = root.operand(0).as_instruction();
        let stays = |own: Loop| operand.is_none_or(|each| !forest.contains(own, each.block()));
        forest.innermost(root.block()).is_some_and(stays)
    }));
    for &root in &invariant {
        root.set_operand(0, Builder::before(root).pinned(root.operand(0)));
    }
    !invariant.is_empty()
}

/// The same, if the function holds the original of an optimized loop.
pub fn fence_beside_originals(analyses: Analyses) -> bool {
    roots(analyses).next().is_some()
        && analyses.loops().all().any(|own| is_fallback(analyses, own))
        && fence(analyses)
}

fn roots(analyses: Analyses) -> impl Iterator<Item = Instruction> {
    analyses.function.instructions().filter(|each| each.is_call() && is_library_root(*each))
}
