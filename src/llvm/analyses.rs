//! A function together with the host's cache of its analyses.

use std::ffi::c_void;

use super::{Function, Text};

unsafe extern "C" {
    fn ferrite_run_passes(of: Analyses, passes: Text) -> bool;
    fn ferrite_forget_analyses(of: Analyses);
    fn ferrite_erase_function(of: Analyses);
}

/// Each analysis adds its queries to this type, in its own file. They are computed on demand.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Analyses {
    pub function: Function,
    pub(super) manager: *mut c_void,
}

impl Analyses {
    /// The analyses of another function of the module.
    pub fn of(self, function: Function) -> Self {
        Self { function, ..self }
    }

    /// Drops what is cached, after a change to the function.
    pub fn forget(self) {
        // SAFETY: the manager outlives the pass.
        unsafe { ferrite_forget_analyses(self) }
    }

    /// Runs function passes, written as for `opt -passes`.
    pub fn run_passes(self, passes: &str) {
        assert!(!self.function.is_declaration());
        // SAFETY: the function has a body.
        let parsed = unsafe { ferrite_run_passes(self, Text::new(passes)) };
        assert!(parsed, "LLVM knows the passes {passes}");
    }

    /// Deletes a function that nothing uses. No handle into it may be used again.
    pub fn erase_function(self) {
        assert!(self.function.value().users().is_empty());
        // SAFETY: nothing refers to the function.
        unsafe { ferrite_erase_function(self) }
    }
}
