//! The floating-point exceptions of an operation, and the operands with which it raises none.
//!
//! New code computes where the source does not: in the inactive lanes of a vector, and wherever
//! LLVM hoists an operation or turns a branch into a mask. That must set no exception flag and
//! cause no trap.

use crate::llvm::{Instruction, Opcode, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Raises {
    Never,
    /// It raises nothing if one operand is a quiet NaN and no other is a signalling NaN. In a
    /// multiply-add, that operand must be a factor: Arm raises `invalid` for `0 * inf + NaN`.
    UnlessNan,
    /// It raises nothing if all operands are 1. A NaN would make it raise `invalid`.
    UnlessOne,
}

const SILENT_CALLS: [&str; 4] = ["fabs", "copysign", "is.fpclass", "arithmetic.fence"];
const EXTREMA: [&str; 6] = ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"];

fn calls_any(instruction: Instruction, names: &[&str]) -> bool {
    names.iter().any(|name| instruction.calls_intrinsic_named(name))
}

pub fn is_float(ty: Type) -> bool {
    ty.scalar().is_floating_point()
}

/// The back end turns such a call into the instruction, with the call for negative numbers alone.
pub fn is_library_root(call: Instruction) -> bool {
    call.callee().is_some_and(|callee| ["sqrt", "sqrtf"].contains(&&*callee.name()))
}

/// LLVM speculates no call but that of an intrinsic, or of `sqrt`.
pub fn raises(instruction: Instruction) -> Raises {
    use Opcode::*;
    let takes_float = || instruction.operands().iter().any(|operand| is_float(operand.ty()));
    match instruction.opcode() {
        FAdd | FSub | FMul | FDiv | FRem | FpExt | FpTrunc => Raises::UnlessNan,
        FCmp | FpToSi | FpToUi => Raises::UnlessOne,
        SiToFp | UiToFp => {
            let module = instruction.block().function().module();
            let [from, to] = [instruction.operand(0).ty(), instruction.ty()]
                .map(|ty| module.size_of(ty.scalar()));
            if 2 * from <= to { Raises::Never } else { Raises::UnlessOne }
        }
        Call if is_library_root(instruction) => Raises::UnlessNan,
        Call if !instruction.is_lanewise_intrinsic() || !takes_float() => Raises::Never,
        Call if calls_any(instruction, &SILENT_CALLS) => Raises::Never,
        Call if is_comparison(instruction) || !is_float(instruction.ty()) => Raises::UnlessOne,
        Call => Raises::UnlessNan,
        _ => Raises::Never,
    }
}

/// It raises nothing unless an operand is a NaN.
pub fn is_comparison(instruction: Instruction) -> bool {
    instruction.opcode() == Opcode::FCmp || calls_any(instruction, &EXTREMA)
}

/// Whether its result is a NaN if any operand is.
pub fn propagates_nan(instruction: Instruction) -> bool {
    use Opcode::*;
    matches!(instruction.opcode(), FAdd | FSub | FMul | FDiv | FNeg | FpExt | FpTrunc)
        || instruction.is_multiply_add()
        || calls_any(instruction, &["sqrt", "fabs"])
}
