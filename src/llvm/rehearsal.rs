//! What the host would make of floating-point instructions without the plugin.

use std::ffi::c_void;

use super::{Analyses, Instruction, Opcode, Text};

unsafe extern "C" {
    fn ferrite_label(instruction: Instruction) -> u32;
    fn ferrite_set_label(instruction: Instruction, label: u32);
    fn ferrite_rehearse(of: Analyses, kind: Rehearsal, sink: SelectionSink);
    fn ferrite_is_linked_later() -> bool;
    fn ferrite_is_past_inlining() -> bool;
    fn ferrite_fuses_unflagged() -> bool;
    fn ferrite_allows_contraction(instruction: Instruction) -> bool;
    fn ferrite_forbid_contraction(instruction: Instruction);
}

/// How much of the host's remaining pipeline is run.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Rehearsal {
    Whole,
    Unvectorized,
    SelectionOnly,
}

/// A label, and the name of a machine instruction that was selected for it.
type Selection = (u32, String);

#[repr(C)]
struct SelectionSink {
    selections: *mut c_void,
    take: extern "C" fn(*mut c_void, u32, Text),
}

impl Instruction {
    /// A number that inlining and simplification mostly keep with the instruction.
    pub fn label(self) -> Option<u32> {
        // SAFETY: the handle is an instruction.
        Some(unsafe { ferrite_label(self) }).filter(|&label| label != 0)
    }

    pub fn set_label(self, label: Option<u32>) {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_set_label(self, label.unwrap_or(0)) }
    }

    /// Whether it has the `contract` flag.
    pub fn allows_contraction(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_allows_contraction(self) }
    }

    pub fn forbid_contraction(self) {
        assert!(matches!(self.opcode(), Opcode::FAdd | Opcode::FSub | Opcode::FMul));
        // SAFETY: those have the flag.
        unsafe { ferrite_forbid_contraction(self) }
    }
}

impl Analyses {
    /// Runs the rest of the host's pipeline, without the plugin, on a copy of the module. Returns the
    /// floating-point machine instructions of each label, and `fmul` for each product before them, or
    /// `term` if a sum takes it.
    pub fn rehearse(self, kind: Rehearsal) -> Vec<Selection> {
        extern "C" fn take(selections: *mut c_void, label: u32, opcode: Text) {
            // SAFETY: it is the vector below, and the shim keeps no sink.
            unsafe { &mut *selections.cast::<Vec<Selection>>() }.push((label, opcode.to_owned()));
        }
        let mut selections: Vec<Selection> = Vec::new();
        let sink = SelectionSink { selections: (&raw mut selections).cast(), take };
        // SAFETY: analyses exist only while a pass runs, and the module is only read.
        unsafe { ferrite_rehearse(self, kind, sink) };
        selections
    }

    /// Whether a link step will optimize the module again.
    pub fn is_linked_later(self) -> bool {
        // SAFETY: analyses exist only while a pass runs.
        unsafe { ferrite_is_linked_later() }
    }

    /// Whether only the vectorizers and their clean-up are still to run, in this step and in the link.
    pub fn is_past_inlining(self) -> bool {
        // SAFETY: analyses exist only while a pass runs.
        unsafe { ferrite_is_past_inlining() }
    }

    /// Whether the back end fuses operations that lack `contract` too, as under clang's
    /// `-ffp-contract=fast`.
    pub fn fuses_unflagged(self) -> bool {
        // SAFETY: analyses exist only while a pass runs.
        unsafe { ferrite_fuses_unflagged() }
    }
}
