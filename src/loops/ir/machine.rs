//! What the loop optimizer may use on a function's target.

/// Vectors beyond the build's own target. The numbers are those of `runtime/processor.c`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Extension {
    Avx2 = 2,
    Avx512,
}

impl Extension {
    pub fn name(self) -> &'static str {
        match self {
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        }
    }

    /// LLVM's names for all that it includes.
    pub fn features(self) -> &'static [&'static str] {
        const ALL: [&str; 13] = [
            "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "fma", "f16c", "avx512f",
            "avx512bw", "avx512dq", "avx512vl", "evex512",
        ];
        match self {
            Self::Avx2 => &ALL[..6],
            Self::Avx512 => &ALL[..12 + usize::from(!cfg!(since_llvm_22))],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Machine {
    /// What the program must find before it runs code for this machine.
    pub extension: Option<Extension>,
    /// The width of register kernels, or zero if there are to be none.
    pub vector_bytes: u32,
    /// The width that LLVM's vectorizer gives to plain loops.
    pub loop_vector_bytes: u32,
    pub vector_registers: u32,
    /// The smallest element that has masked loads and stores.
    pub masked_bytes: Option<i64>,
    /// Whether `llvm.fmuladd` is sure to become one fused instruction.
    pub fuses: bool,
    pub knows_errno: bool,
    /// Whether a multiply-add is one instruction that raises nothing if its addend is a quiet NaN.
    pub has_silent_addend: bool,
    /// Whether new code may claim scratch memory.
    pub has_scratch: bool,
    /// Whether a sanitizer will test each access.
    pub is_sanitized: bool,
}

impl Machine {
    /// It rounds as before.
    pub fn with(self, extension: Extension) -> Self {
        let (bytes, vector_registers, masked_bytes) = match extension {
            Extension::Avx2 => (32, 16, Some(4)),
            Extension::Avx512 => (64, 32, Some(1)),
        };
        Self {
            extension: Some(extension),
            vector_bytes: bytes,
            loop_vector_bytes: bytes,
            vector_registers,
            masked_bytes,
            ..self
        }
    }

    /// A processor with AVX2.
    #[cfg(test)]
    pub const EXAMPLE: Self = Self {
        extension: None,
        vector_bytes: 32,
        loop_vector_bytes: 32,
        vector_registers: 16,
        masked_bytes: Some(4),
        fuses: true,
        knows_errno: true,
        has_silent_addend: true,
        has_scratch: true,
        is_sanitized: false,
    };
}
