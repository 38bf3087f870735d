//! Keeps the back end from fusing those sums of the user's own code that are pinned as unfused. Under
//! clang's `-ffp-contract=fast`, it ignores their flags.

use super::behind_fence;
use crate::llvm::{Analyses, Builder, Instruction, Opcode};

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    if !analyses.fuses_unflagged() {
        return false;
    }
    let is_pinned = |each: &Instruction| {
        matches!(each.opcode(), Opcode::FAdd | Opcode::FSub)
            && each.allows_approximation()
            && !each.allows_contraction()
    };
    let sums = Vec::from_iter(analyses.function.instructions().filter(is_pinned));
    for &sum in &sums {
        for (index, term) in sum.operands().into_iter().enumerate() {
            let may_be_product =
                |own: Instruction| !matches!(own.opcode(), Opcode::Load | Opcode::Phi);
            if term.as_instruction().is_some_and(may_be_product) {
                sum.set_operand(index, behind_fence(&Builder::before(sum), term));
            }
        }
    }
    !sums.is_empty()
}
