//! Ways to put a function or a module back as it was.

use std::ffi::c_void;

use llvm_sys::core::{LLVMGetLastFunction, LLVMGetLastGlobal, LLVMGetNextFunction};
use llvm_sys::prelude::LLVMValueRef;

use super::{Analyses, Function, Module, list};

unsafe extern "C" {
    fn ferrite_take_snapshot(function: Function) -> *mut c_void;
    fn ferrite_restore_snapshot(of: Analyses, snapshot: *mut c_void);
    fn ferrite_drop_snapshot(snapshot: *mut c_void);
    fn ferrite_erase_after(function: LLVMValueRef, variable: LLVMValueRef);
}

/// What is added to a module later comes after these. The variable may be null.
pub struct End {
    function: LLVMValueRef,
    variable: LLVMValueRef,
}

impl Module {
    /// For a module that has some function.
    pub fn end(self) -> End {
        // SAFETY: the handle is valid.
        unsafe {
            End { function: LLVMGetLastFunction(self.0), variable: LLVMGetLastGlobal(self.0) }
        }
    }
}

impl End {
    pub fn functions_since(&self) -> Vec<Function> {
        // SAFETY: nothing changes the list during the walk.
        unsafe { list(self.function, |f| LLVMGetNextFunction(f)) }.skip(1).map(Function).collect()
    }

    /// Nothing older may use what was added, and no analysis may have seen it.
    pub fn erase_since(self) {
        // SAFETY: both are still in the module.
        unsafe { ferrite_erase_after(self.function, self.variable) }
    }
}

/// While it lives, the pass may erase no function or global that is older than it.
pub struct Snapshot {
    of: Analyses,
    raw: *mut c_void,
}

impl Snapshot {
    pub fn take(of: Analyses) -> Self {
        assert!(!of.function.is_declaration());
        // SAFETY: the function has a body.
        Self { of, raw: unsafe { ferrite_take_snapshot(of.function) } }
    }

    /// Also erases what the module has gained since. No handle into the function may be used again.
    pub fn restore(self) {
        // SAFETY: the snapshot is of this function, and is used once.
        unsafe { ferrite_restore_snapshot(self.of, self.raw) }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { ferrite_drop_snapshot(self.raw) }
    }
}
