//! MemorySSA.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::{Analyses, Instruction};

unsafe extern "C" {

    fn ferrite_memory_before(of: Analyses, instruction: Instruction) -> Option<MemoryState>;
    fn ferrite_memory_writer(state: MemoryState) -> Instruction;
    fn ferrite_memory_merged(state: MemoryState, index: u32) -> Option<MemoryState>;
}

/// One version of all memory. It is valid until the function changes.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoryState(NonNull<c_void>);

pub enum Origin {
    Entry,
    Write(Instruction),
    Merge(Vec<MemoryState>),
}

impl MemoryState {
    pub fn origin(self) -> Origin {
        // SAFETY: both functions take any state, and check its kind.
        unsafe {
            let writer = ferrite_memory_writer(self);
            if !writer.0.is_null() {
                return Origin::Write(writer);
            }
            let merged: Vec<Self> =
                (0..).map_while(|index| ferrite_memory_merged(self, index)).collect();
            if merged.is_empty() { Origin::Entry } else { Origin::Merge(merged) }
        }
    }
}

impl Analyses {
    /// The memory that an instruction sees, if it touches any.
    pub fn memory_before(self, instruction: Instruction) -> Option<MemoryState> {
        assert!(instruction.block().function() == self.function);
        // SAFETY: the instruction is in the function.
        unsafe { ferrite_memory_before(self, instruction) }
    }
}
