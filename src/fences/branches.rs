//! Keeps the branches of new code that guard floating-point operations.
//!
//! `llvm.sideeffect` holds them through the optimizer, but gives no instruction. Back ends other than
//! x86-64's then turn a short arm into a selection. Empty inline assembly stops that.

use crate::llvm::{Analyses, Builder};

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    if analyses.target().architecture() == "x86_64" {
        return false;
    }
    let mut arms = analyses.function.blocks();
    arms.retain(|arm| arm.is_kept_behind_branch());
    arms.iter().for_each(|arm| Builder::before(arm.start()).assembly("", ""));
    !arms.is_empty()
}
