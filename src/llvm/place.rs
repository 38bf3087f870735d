//! Locations in the source.

use llvm_sys::debuginfo::{
    LLVMDILocationGetInlinedAt, LLVMDILocationGetLine, LLVMDILocationGetScope, LLVMDIScopeGetFile,
    LLVMInstructionGetDebugLoc,
};
use llvm_sys::prelude::LLVMMetadataRef;

use super::twins::TWIN_SUFFIX;
use super::{Block, Instruction};

/// A point in the source, with a block whose hotness stands for it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Place {
    pub(super) block: Block,
    /// Null without debug information.
    pub(super) location: LLVMMetadataRef,
}

impl Place {
    /// `multiply`, or `multiply:12` if the line is known.
    pub fn label(self) -> String {
        let function = self.block.function().name().replace(TWIN_SUFFIX, "");
        self.line().map_or(function.clone(), |line| format!("{function}:{line}"))
    }

    /// ` (line 12)`, or nothing.
    pub fn suffix(self) -> String {
        self.line().map(|line| format!(" (line {line})")).unwrap_or_default()
    }

    /// For code that was inlined from a header, the call in the file of another place, if there is
    /// one.
    pub fn in_file_of(self, other: Self) -> Self {
        let present = |location: LLVMMetadataRef| (!location.is_null()).then_some(location);
        // SAFETY: each is a location, which lives as long as its context.
        unsafe {
            let file = |location| LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
            let mut calls = std::iter::successors(present(self.location), |&location| {
                present(LLVMDILocationGetInlinedAt(location))
            });
            let found = calls.find(|&call| present(other.location).map(file) == Some(file(call)));
            Self { location: found.unwrap_or(self.location), ..self }
        }
    }

    pub fn line(self) -> Option<u32> {
        // SAFETY: the metadata is a location, which lives as long as its context.
        let line =
            (!self.location.is_null()).then(|| unsafe { LLVMDILocationGetLine(self.location) });
        line.filter(|&line| line != 0)
    }
}

impl Instruction {
    pub fn place(self) -> Place {
        // SAFETY: the handle is an instruction.
        Place { block: self.block(), location: unsafe { LLVMInstructionGetDebugLoc(self.0) } }
    }
}
