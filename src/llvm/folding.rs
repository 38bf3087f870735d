//! Computing with constants.

use llvm_sys::prelude::LLVMModuleRef;

use super::recent::ferrite_constant_bytes;
use super::{Block, Instruction, Module, Opcode, Type, Value};

unsafe extern "C" {
    fn ferrite_fold_load(module: LLVMModuleRef, pointer: Value, offset: i64, ty: Type) -> Value;
    fn ferrite_fold_part(module: LLVMModuleRef, stored: Value, offset: i64, ty: Type) -> Value;
    fn ferrite_fold_instruction(
        instruction: Instruction,
        operands: *const Value,
        count: usize,
        rounds_products: bool,
    ) -> Value;
    fn ferrite_successor_for(branch: Instruction, tested: Value) -> Block;
    fn ferrite_is_partly_undefined(constant: Value) -> bool;
    fn ferrite_fills_its_bytes(module: LLVMModuleRef, ty: Type) -> bool;
}

impl Module {
    /// What a load gives at some bytes past a pointer, if that memory is constant.
    pub fn fold_load(self, pointer: Value, offset: i64, ty: Type) -> Option<Value> {
        assert!(pointer.ty().address_space().is_some() && ty.is_plain_data());
        // SAFETY: just checked.
        unsafe { ferrite_fold_load(self.0, pointer, offset, ty) }.present()
    }

    /// What a load gives at some bytes into a stored constant.
    pub fn fold_part(self, stored: Value, offset: i64, ty: Type) -> Option<Value> {
        assert!(stored.is_constant() && stored.ty().is_plain_data() && ty.is_plain_data());
        // SAFETY: just checked.
        unsafe { ferrite_fold_part(self.0, stored, offset, ty) }.present()
    }

    pub fn constant_bytes(self, bytes: &[u8]) -> Value {
        // SAFETY: the bytes come with their count.
        unsafe { ferrite_constant_bytes(self.context(), super::Text::of_bytes(bytes)) }
    }

    /// Whether this is a number, a pointer or a vector of them, with no bits of padding.
    pub fn fills_its_bytes(self, ty: Type) -> bool {
        // SAFETY: the type has a size.
        ty.is_plain_data() && !ty.is_aggregate() && unsafe { ferrite_fills_its_bytes(self.0, ty) }
    }
}

impl Value {
    /// Whether this, or a lane of it, is `undef` or `poison`.
    pub fn is_partly_undefined(self) -> bool {
        // SAFETY: the value is a constant.
        self.is_constant() && unsafe { ferrite_is_partly_undefined(self) }
    }
}

impl Instruction {
    /// The constant that this gives for constant operands, if it has no other effect.
    /// `rounds_products` says how the target does a `fmuladd`.
    pub fn fold(self, operands: &[Value], rounds_products: bool) -> Option<Value> {
        assert!(
            operands.len() == self.operands().len()
                && operands.iter().all(|each| each.is_constant())
        );
        let is_load = self.opcode() == Opcode::Load && !self.is_volatile_or_atomic();
        (is_load || self.is_pure() && !matches!(self.opcode(), Opcode::Phi | Opcode::Invoke))
            .then_some(())?;
        // SAFETY: there is a constant for each operand, and `Value` is transparent.
        unsafe {
            ferrite_fold_instruction(self, operands.as_ptr(), operands.len(), rounds_products)
        }
        .present()
    }

    /// Where a conditional branch or a switch goes, if it tests this number.
    pub fn successor_for(self, tested: Value) -> Option<Block> {
        assert!(self.opcode() == Opcode::Switch || self.branch_condition().is_some());
        // SAFETY: just checked.
        Some(unsafe { ferrite_successor_for(self, tested) }).filter(|block| !block.0.is_null())
    }
}
