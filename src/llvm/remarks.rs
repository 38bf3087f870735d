//! Optimization remarks and warnings.

use llvm_sys::core::LLVMGetDebugLocLine;
use llvm_sys::prelude::LLVMContextRef;
use std::ffi::{CStr, c_char};

use super::{Function, Instruction, Module, Text};

unsafe extern "C" {
    fn ferrite_remarks_wanted(function: Function, pass: *const c_char) -> bool;
    fn ferrite_remark(
        kind: RemarkKind,
        pass: *const c_char,
        name: Text,
        at: Instruction,
        message: Text,
    );
    fn ferrite_warn(context: LLVMContextRef, message: Text);
}

/// Which of `-Rpass`, `-Rpass-missed` and `-Rpass-analysis` shows a remark.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

/// The remarks of one pass.
#[derive(Clone, Copy)]
pub struct Remarks(pub &'static CStr);

impl Remarks {
    pub fn wanted(self, function: Function) -> bool {
        // SAFETY: the name is static.
        unsafe { ferrite_remarks_wanted(function, self.0.as_ptr()) }
    }

    pub fn emit(self, kind: RemarkKind, name: &str, at: Instruction, message: &str) {
        if self.wanted(at.block().function()) {
            // SAFETY: the pass's name is static, and the other strings outlive the call.
            unsafe {
                ferrite_remark(kind, self.0.as_ptr(), Text::new(name), at, Text::new(message))
            }
        }
    }
}

impl Module {
    pub fn warn(self, message: &str) {
        // SAFETY: the message outlives the call.
        unsafe { ferrite_warn(self.context(), Text::new(message)) }
    }
}

impl Instruction {
    /// The instruction's line in the source, if the IR has it.
    pub fn line(self) -> Option<u32> {
        // SAFETY: the handle is an instruction.
        Some(unsafe { LLVMGetDebugLocLine(self.0) }).filter(|&line| line != 0)
    }
}
