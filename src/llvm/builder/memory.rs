//! Creates addresses, stack slots, loads and stores.

use inkwell::AtomicOrdering;
use inkwell::values::BasicValue;
use llvm_sys::core::*;

use super::{Builder, basic, basic_type, block, built, integer, pointer};
use crate::llvm::{Instruction, Type, Value};

impl Builder {
    /// `base + bytes`, which may leave the object. A vector of offsets gives one of pointers.
    pub fn offset(&self, base: Value, mut bytes: Value) -> Value {
        assert!(base.ty().scalar().address_space().is_some());
        let (byte, base) = (self.module.integer_type(8).0, base.0);
        // SAFETY: one index into bytes is valid for every pointer.
        Value(unsafe { LLVMBuildGEP2(self.raw(), byte, base, &mut bytes.0, 1, c"".as_ptr()) })
    }

    /// A stack slot, placed in the function's entry block so that SROA can promote it.
    pub fn slot(&self, ty: Type) -> Value {
        let entry = self.block().function().entry();
        let early = Self::at_end_of(entry);
        block(entry).get_first_instruction().inspect(|first| early.inner.position_before(first));
        built(early.inner.build_alloca(basic_type(ty), ""))
    }

    /// The same for some bytes, at the start of a cache line.
    pub fn buffer(&self, bytes: i64) -> Value {
        let slot = self.slot(self.module.integer_type(8).array(bytes as usize));
        // SAFETY: the value is an `alloca`.
        unsafe { LLVMSetAlignment(slot.0, 64) };
        slot
    }

    /// A stack slot at the builder's place.
    pub fn dynamic_slot(&self, bytes: Value) -> Value {
        let byte = basic_type(self.module.integer_type(8));
        let slot = built(self.inner.build_array_alloca(byte, integer(bytes), ""));
        // SAFETY: the value is an `alloca`.
        unsafe { LLVMSetAlignment(slot.0, 16) };
        slot
    }

    /// Without an alignment, the type's own applies.
    pub fn load(&self, ty: Type, address: Value, alignment: Option<u32>) -> Value {
        let load = self.inner.build_load(basic_type(ty), pointer(address), "");
        if let (Ok(load), Some(bytes)) = (&load, alignment) {
            let load = load.as_instruction_value().expect("a load");
            load.set_alignment(bytes).expect("a power of two");
        }
        built(load)
    }

    pub fn store(&self, value: Value, address: Value, alignment: Option<u32>) {
        let store = self.inner.build_store(pointer(address), basic(value)).expect("a store");
        if let Some(bytes) = alignment {
            store.set_alignment(bytes).expect("a power of two");
        }
    }

    /// A load that may race with other threads' stores.
    pub fn load_relaxed(&self, ty: Type, address: Value) -> Value {
        let load = self.load(ty, address, None);
        let instruction = basic(load).as_instruction_value().expect("a load");
        instruction.set_atomic_ordering(AtomicOrdering::Monotonic).expect("a load");
        load
    }

    /// A store that may race with other threads' accesses.
    pub fn store_relaxed(&self, value: Value, address: Value) {
        let store = self.inner.build_store(pointer(address), basic(value)).expect("a store");
        store.set_atomic_ordering(AtomicOrdering::Monotonic).expect("a store");
    }

    /// A constant, behind a volatile load at the function's start.
    pub fn opaque(&self, constant: Value) -> Value {
        let slot = self.slot(constant.ty());
        let early = Self::at_end_of(self.block().function().entry());
        slot.as_instruction().and_then(Instruction::next).inspect(|&next| early.move_before(next));
        early.store(constant, slot, None);
        early.load_volatile(constant.ty(), slot)
    }

    /// The same value, for operations that must not be moved before this point.
    pub fn pinned(&self, value: Value) -> Value {
        let slot = self.slot(value.ty());
        self.store(value, slot, None);
        self.load_volatile(value.ty(), slot)
    }

    /// A load that LLVM neither drops, moves nor vectorizes.
    pub fn load_volatile(&self, ty: Type, address: Value) -> Value {
        let load = self.load(ty, address, None);
        let instruction = basic(load).as_instruction_value().expect("a load");
        instruction.set_volatile(true).expect("a load");
        load
    }

    /// The result is frozen, since LLVM 22 would fold a selection of it into a new load, past any store.
    pub fn masked_load(&self, pointer: Value, mask: Value, others: Value) -> Value {
        self.freeze(self.intrinsic("llvm.masked.load", others.ty(), &[pointer, mask, others]))
    }
}
