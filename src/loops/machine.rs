//! What the loop optimizer may use on a function's target.

use crate::llvm::Analyses;
use crate::loops::rejection::{Reason, Result};

#[derive(Clone, Copy)]
pub struct Machine {
    /// The width of register kernels, or zero if there are to be none.
    pub vector_bytes: u32,
    /// The width that LLVM's vectorizer gives to plain loops.
    pub loop_vector_bytes: u32,
    pub vector_registers: u32,
    /// Whether `llvm.fmuladd` is sure to become one fused instruction.
    pub fuses: bool,
    pub knows_errno: bool,
    /// Whether new code may call `malloc`.
    pub has_heap: bool,
}

impl Machine {
    pub fn of(analyses: Analyses) -> Result<Self> {
        let (function, target) = (analyses.function, analyses.target());
        let is_gpu =
            ["nvptx", "amdgcn", "spir"].iter().any(|gpu| target.architecture().starts_with(gpu));
        if is_gpu || function.module().pointer_bytes() != 8 {
            return Err(Reason::UnsupportedTarget.into());
        }
        if function.has_attribute("strictfp") {
            return Err(Reason::StrictFloatingPoint.into());
        }
        let is_x86 = target.architecture() == "x86_64";
        let preferred = target.preferred_vector_bits / 8;
        // Intel's preference for 256 bits suits short loops, not kernels. The user's own holds.
        let widens = is_x86
            && target.has_feature("avx512f")
            && function.setting("prefer-vector-width").is_none();
        let has_vectors = preferred >= 16 && !function.has_attribute("noimplicitfloat");
        let has_allocator =
            ["malloc", "free"].iter().all(|name| analyses.has_library_function(name));
        let knows_errno = target.is("linux")
            && !target.is("android")
            && !function.module().shadows("__errno_location");
        Ok(Self {
            vector_bytes: if !has_vectors {
                0
            } else if widens {
                64
            } else {
                preferred.min(64)
            },
            loop_vector_bytes: preferred,
            vector_registers: target.vector_registers,
            fuses: target.fuses == Some(true),
            knows_errno,
            has_heap: has_allocator && knows_errno && !function.has_attribute("sanitize_realtime"),
        })
    }
}
