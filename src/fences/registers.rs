//! Clears the vector registers when new code returns.
//!
//! x86-64's back end compares some scalars as whole registers, whose other lanes hold what was last
//! there. New code has NaNs in its unused lanes, so the user's code would then raise `invalid`.

use itertools::Itertools;

use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Builder, Opcode};

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let (target, all) = (analyses.target(), || analyses.function.instructions());
    if !target.has_x86_feature("sse2") || all().all(|each| raises(each) == Raises::Never) {
        return false;
    }
    let registers = 0..if target.has_x86_feature("avx512vl") { 32 } else { 16 };
    // LLVM 19 clears the wrong ones under its own `zero-call-used-regs`.
    let clear = |number: u32| match number {
        16.. => format!("vpxord %xmm{number}, %xmm{number}, %xmm{number}"),
        _ if target.has_x86_feature("avx") => {
            format!("vxorps %xmm{number}, %xmm{number}, %xmm{number}")
        }
        _ => format!("xorps %xmm{number}, %xmm{number}"),
    };
    let text = registers.clone().map(clear).join("\n");
    let clobbers = registers.map(|number| format!("~{{xmm{number}}}")).join(",");
    for end in Vec::from_iter(all().filter(|each| each.opcode() == Opcode::Return)) {
        Builder::before(end).assembly(&text, &clobbers);
    }
    true
}
