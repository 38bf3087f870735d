//! Stack slots, and the accesses to memory.

use std::ffi::c_void;
use std::ptr::NonNull;

use llvm_sys::core::{LLVMGetAlignment, LLVMGetAllocatedType};

use super::{Instruction, Opcode, Text, Type, Value};

unsafe extern "C" {
    fn ferrite_slot_bytes(instruction: Instruction) -> u64;
    fn ferrite_type_tag(instruction: Instruction) -> Option<TypeTag>;
    fn ferrite_type_name(instruction: Instruction) -> Text<'static>;
    fn ferrite_sibling_slot(slot: Instruction, bytes: u64) -> Value;
    fn ferrite_block_part(whole: Instruction, skipped: u64, bytes: u64) -> Instruction;
    fn ferrite_set_pointer(instruction: Instruction, index: u32, pointer: Value);
}

/// The source type of an access, as alias analysis knows it.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeTag(NonNull<c_void>);

impl Instruction {
    /// The size of a stack slot that exists once in each run of its function.
    pub fn slot_bytes(self) -> Option<i64> {
        // SAFETY: the handle is an instruction.
        i64::try_from(unsafe { ferrite_slot_bytes(self) }).ok().filter(|&bytes| bytes > 0)
    }

    /// A slot has as many of these as its operand says.
    pub fn slot_type(self) -> Type {
        assert_eq!(self.opcode(), Opcode::Alloca);
        // SAFETY: just checked.
        Type(unsafe { LLVMGetAllocatedType(self.0) })
    }

    pub fn slot_alignment(self) -> u32 {
        assert_eq!(self.opcode(), Opcode::Alloca);
        // SAFETY: just checked.
        unsafe { LLVMGetAlignment(self.0) }
    }

    /// A new slot beside this one, with its name, alignment and address space.
    pub fn sibling_slot(self, bytes: i64) -> Value {
        assert!(self.opcode() == Opcode::Alloca && bytes > 0);
        // SAFETY: just checked.
        unsafe { ferrite_sibling_slot(self, bytes as u64) }
    }

    /// Puts before this `memset`, `memcpy` or `memmove` a call that does some of its bytes.
    pub fn block_part(self, skipped: i64, bytes: i64) -> Self {
        assert!(self.block_length().is_some() && skipped >= 0 && bytes > 0);
        // SAFETY: just checked.
        unsafe { ferrite_block_part(self, skipped as u64, bytes as u64) }
    }

    pub fn type_tag(self) -> Option<TypeTag> {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_type_tag(self) }
    }

    /// Of the TBAA type that it accesses. It is empty if there is none.
    pub fn type_name(self) -> String {
        // SAFETY: the handle is an instruction, and the name is copied at once.
        unsafe { ferrite_type_name(self) }.to_owned()
    }

    /// Changes a pointer operand. Its address space may change, if the caller mends what depends on it.
    pub fn set_pointer(self, index: usize, pointer: Value) {
        assert!(
            self.operand(index).ty().address_space().is_some()
                && pointer.ty().address_space().is_some()
        );
        // SAFETY: the operand exists.
        unsafe { ferrite_set_pointer(self, index as u32, pointer) }
    }
}
