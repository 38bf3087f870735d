//! Keeps the back end from fusing those sums of the user's own code that are pinned as unfused. Under
//! clang's `-ffp-contract=fast`, it ignores their flags.

use super::behind_fence;
use crate::contraction::unfused;
use crate::llvm::{Analyses, Builder, Instruction, Opcode};

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let sums = unfused::take(analyses.function);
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
