//! Copies blocks and functions, and changes instructions in place.

use std::ffi::c_void;

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;

use super::{Analyses, Block, Builder, Function, Instruction, Module, Opcode, Place, Value};

unsafe extern "C" {
    fn ferrite_clone_blocks(into: Function, blocks: *mut Block, count: usize);
    fn ferrite_clone_function(function: Function) -> Function;
    fn ferrite_without_remarks(module: Module, state: *mut c_void, run: extern "C" fn(*mut c_void));
    fn ferrite_host_vectorizes() -> bool;
    fn ferrite_may_be_captured(pointer: Value) -> bool;
    fn ferrite_trailing_zeros(module: Module, value: Value) -> u32;
    fn ferrite_keep_apart(
        accesses: *const Instruction,
        classes: *const usize,
        count: usize,
        class_count: usize,
        keeps_own: bool,
    );
    fn ferrite_drop_poison_flags(instruction: Instruction);
    fn ferrite_has_no_unsigned_wrap(instruction: Instruction) -> bool;
}

impl Function {
    /// Appends copies of another function's blocks. The caller must replace what they use from
    /// outside them.
    pub fn append_copies(self, blocks: &[Block]) -> Vec<Block> {
        let mut copies = blocks.to_vec();
        // SAFETY: `Block` is transparent, and the shim replaces each by its copy.
        unsafe { ferrite_clone_blocks(self, copies.as_mut_ptr(), copies.len()) };
        copies
    }

    /// An external copy, whose blocks are in the same order.
    pub fn duplicate(self) -> Self {
        assert!(!self.is_declaration());
        // SAFETY: the function has a body.
        unsafe { ferrite_clone_function(self) }
    }
}

impl Analyses {
    /// As [`Self::run_passes`], on code that the user will never get, and so without remarks.
    pub fn run_passes_quietly(self, passes: &str) {
        extern "C" fn run(state: *mut c_void) {
            // SAFETY: it is the pair below.
            let (analyses, passes) = unsafe { *state.cast::<(Analyses, &str)>() };
            analyses.run_passes(passes);
        }
        let mut state = (self, passes);
        // SAFETY: the shim keeps no state.
        unsafe { ferrite_without_remarks(self.function.module(), (&raw mut state).cast(), run) }
    }

    /// False under `-fno-vectorize`.
    pub fn host_vectorizes(self) -> bool {
        // SAFETY: analyses exist only while a pass runs.
        unsafe { ferrite_host_vectorizes() }
    }
}

impl Module {
    /// How many of an integer's lowest bits are known to be zero.
    pub fn trailing_zeros(self, value: Value) -> u32 {
        assert!(value.ty().integer_bits().is_some());
        // SAFETY: just checked.
        unsafe { ferrite_trailing_zeros(self, value) }
    }
}

impl Value {
    /// For a stack slot or a parameter.
    pub fn may_be_captured(self) -> bool {
        assert!(self.ty().address_space().is_some() && !self.is_constant());
        // SAFETY: just checked.
        unsafe { ferrite_may_be_captured(self) }
    }
}

impl Instruction {
    pub fn set_operand(self, index: usize, value: Value) {
        assert_eq!(self.operand(index).ty(), value.ty());
        // SAFETY: the operand exists, and keeps its type.
        unsafe { LLVMSetOperand(self.0, index as u32, value.0) }
    }

    /// Redirects all edges of a terminator that lead to one block. It mends no phi.
    pub fn redirect(self, from: Block, to: Block) {
        for (index, _) in (0..).zip(self.block().successors()).filter(|&(_, own)| own == from) {
            // SAFETY: the successor exists.
            unsafe { LLVMSetSuccessor(self.0, index, to.0) }
        }
    }

    pub fn move_before(self, other: Self) {
        let (builder, place) = (Builder::before(other), self.place());
        // SAFETY: the instruction is put back at once.
        unsafe {
            LLVMInstructionRemoveFromParent(self.0);
            LLVMInsertIntoBuilder(builder.raw(), self.0);
        }
        self.set_place(place);
    }

    pub fn set_volatile(self, is_volatile: bool) {
        assert_eq!(self.opcode(), Opcode::Store);
        // SAFETY: just checked.
        unsafe { LLVMSetVolatile(self.0, is_volatile.into()) }
    }

    pub fn set_place(self, place: Place) {
        // SAFETY: a null location is allowed, and means none.
        unsafe { LLVMInstructionSetDebugLoc(self.0, place.location) }
    }

    /// Replaces all its uses, and deletes it. The handle must not be used again.
    pub fn replace(self, other: Value) {
        self.value().replace_all_uses_with(other);
        self.erase();
    }

    /// Says that loads and stores of different classes never alias. It replaces their own scopes.
    pub fn keep_apart(accesses: &[Self], classes: &[usize]) {
        Self::add_scopes(accesses, classes, false);
    }

    /// The same beside their own scopes.
    pub fn also_keep_apart(accesses: &[Self], classes: &[usize]) {
        Self::add_scopes(accesses, classes, true);
    }

    fn add_scopes(accesses: &[Self], classes: &[usize], keeps_own: bool) {
        assert!(
            accesses.len() == classes.len()
                && accesses.iter().all(|each| each.accessed().is_some() || each.is_call())
        );
        let Some(last) = classes.iter().max() else { return };
        // SAFETY: just checked, and `Instruction` is transparent.
        unsafe {
            ferrite_keep_apart(
                accesses.as_ptr(),
                classes.as_ptr(),
                classes.len(),
                last + 1,
                keeps_own,
            )
        }
    }

    pub fn drop_poison_flags(self) {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_drop_poison_flags(self) }
    }

    pub fn has_no_unsigned_wrap(self) -> bool {
        use Opcode::*;
        // SAFETY: these opcodes have the flag.
        matches!(self.opcode(), Add | Sub | Mul | Shl | Trunc)
            && unsafe { ferrite_has_no_unsigned_wrap(self) }
    }
}
