//! Optimization remarks and warnings.

use llvm_sys::prelude::{LLVMContextRef, LLVMMetadataRef};
use std::ffi::{CStr, c_char};

use super::messages::Part;
use super::{Function, Instruction, Message, Module, Opcode, Place, Text};

unsafe extern "C" {
    fn ferrite_remarks_wanted(function: Function, pass: *const c_char) -> bool;
    fn ferrite_remark(
        kind: RemarkKind,
        pass: *const c_char,
        name: Text,
        at: Place,
        arguments: *const Argument,
        count: usize,
    );
    fn ferrite_warn(context: LLVMContextRef, message: Text);
}

#[repr(C)]
struct Argument<'a> {
    key: Text<'a>,
    text: Text<'a>,
    /// May be null.
    location: LLVMMetadataRef,
}

impl<'a> Argument<'a> {
    fn of(part: &'a Part) -> Self {
        let location = part.place.map_or(std::ptr::null_mut(), |place| place.location);
        Self { key: Text::new(part.key), text: Text::new(&part.text), location }
    }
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

    pub fn emit(self, kind: RemarkKind, name: &str, at: Place, message: Message) {
        if self.wanted(at.block.function()) {
            let arguments: Vec<Argument> = message.0.iter().map(Argument::of).collect();
            let (data, count) = (arguments.as_ptr(), arguments.len());
            // SAFETY: the pass's name is static, and the other strings outlive the call.
            unsafe { ferrite_remark(kind, self.0.as_ptr(), Text::new(name), at, data, count) }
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
    /// `a store (line 12)`, say.
    pub fn description(self) -> String {
        let what = match self.opcode() {
            Opcode::Call | Opcode::Invoke => format!("a call of {}", self.callee_description()),
            Opcode::Load | Opcode::Store | Opcode::Phi => format!("a {}", self.mnemonic()),
            _ => format!("an instruction '{}'", self.mnemonic()),
        };
        what + &self.place().suffix()
    }
}
