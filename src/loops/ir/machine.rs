//! What the loop optimizer may use on a function's target.

#[derive(Clone, Copy)]
pub struct Machine {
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
    /// A processor with AVX2.
    #[cfg(test)]
    pub const EXAMPLE: Self = Self {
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
