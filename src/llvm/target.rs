//! What the target offers a function. Nothing here looks at the machine that runs the compiler.

use super::triple::Triple;
use super::{Analyses, Function, Module, Text};

unsafe extern "C" {
    fn ferrite_preferred_vector_bits(of: Analyses) -> u32;
    fn ferrite_vector_registers(of: Analyses) -> u32;
    fn ferrite_has_library_function(of: Analyses, name: Text) -> bool;
    fn ferrite_has_feature(function: Function, feature: Text) -> bool;
    fn ferrite_build_has_feature(feature: Text) -> bool;
    fn ferrite_is_tiny(module: Module) -> bool;
}

pub struct Target {
    /// The width that LLVM's vectorizer would use, which may be less than the widest.
    pub preferred_vector_bits: u32,
    pub vector_registers: u32,
    /// Whether `llvm.fmuladd` becomes one fused instruction, if that is sure either way.
    pub fuses: Option<bool>,
    pub triple: Triple,
    /// What new code has beyond the function's own features.
    pub added_features: &'static [&'static str],
    function: Function,
}

impl Target {
    pub fn architecture(&self) -> &str {
        &self.triple.architecture
    }

    pub fn is_gpu(&self) -> bool {
        ["nvptx", "amdgcn", "spir", "dxil"].iter().any(|name| self.architecture().starts_with(name))
    }

    /// Whether the target is x86-64, and the function may use one of its extensions.
    pub fn has_x86_feature(&self, name: &str) -> bool {
        // SAFETY: a target exists only while a pass runs, and the name is only read.
        let is_own =
            || unsafe { ferrite_has_feature(self.function, Text::new(&format!("+{name}"))) };
        self.architecture() == "x86_64" && (self.added_features.contains(&name) || is_own())
    }

    /// Whether the function differs from the build in a feature, as under a `target` attribute.
    pub fn overrides_x86_feature(&self, name: &str) -> bool {
        // SAFETY: a target exists only while a pass runs, and the name is only read.
        self.has_x86_feature(name)
            != unsafe { ferrite_build_has_feature(Text::new(&format!("+{name}"))) }
    }
}

impl Module {
    /// Whether it is built with `-mcmodel=tiny`, in which all data lies within 1 MiB.
    pub fn is_tiny(self) -> bool {
        // SAFETY: the handle is valid.
        unsafe { ferrite_is_tiny(self) }
    }
}

impl Analyses {
    pub fn target(self) -> Target {
        // SAFETY: every function has target information.
        let (preferred_vector_bits, vector_registers) =
            unsafe { (ferrite_preferred_vector_bits(self), ferrite_vector_registers(self)) };
        let mut target = Target {
            preferred_vector_bits,
            vector_registers,
            fuses: None,
            added_features: &[],
            triple: self.function.module().triple(),
            function: self.function,
        };
        let is_hard = self.function.setting("use-soft-float").is_none_or(|soft| soft == "false");
        target.fuses = match target.architecture() {
            "x86_64" if is_hard => {
                Some(["fma", "fma4"].iter().any(|name| target.has_x86_feature(name)))
            }
            "aarch64" | "nvptx64" if is_hard => Some(true),
            _ => None,
        };
        target
    }

    /// Whether new code may call a function of the C library: not under `-ffreestanding`, and not
    /// where the module defines that name itself.
    pub fn has_library_function(self, name: &str) -> bool {
        // SAFETY: the name is only read.
        let known = unsafe { ferrite_has_library_function(self, Text::new(name)) };
        known && !self.function.module().shadows(name)
    }
}
