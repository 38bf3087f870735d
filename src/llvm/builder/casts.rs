//! Creates casts, of scalars or of vectors.

use llvm_sys::core::*;

use super::Builder;
use crate::llvm::{Type, Value};

impl Builder {
    fn cast_integer(&self, value: Value, to: Type, is_signed: bool) -> Value {
        let is_integer = |ty: Type| ty.scalar().integer_bits().is_some();
        assert!(is_integer(value.ty()) && is_integer(to) && value.ty().lanes() == to.lanes());
        // SAFETY: just checked.
        Value(unsafe {
            LLVMBuildIntCast2(self.raw(), value.0, to.0, is_signed.into(), c"".as_ptr())
        })
    }

    /// Sign-extends or truncates an integer.
    pub fn resize(&self, value: Value, to: Type) -> Value {
        self.cast_integer(value, to, true)
    }

    pub fn zero_extend(&self, value: Value, to: Type) -> Value {
        self.cast_integer(value, to, false)
    }

    pub fn address_of(&self, pointer: Value) -> Value {
        self.reinterpret(pointer, self.module.integer_type(64).shaped_like(pointer.ty()))
    }

    /// Rounds floating-point numbers towards zero.
    pub fn truncate_to_integer(&self, value: Value, to: Type) -> Value {
        assert!(value.ty().scalar().is_floating_point() && value.ty().lanes() == to.lanes());
        // SAFETY: just checked.
        Value(unsafe { LLVMBuildFPToSI(self.raw(), value.0, to.0, c"".as_ptr()) })
    }

    /// A vector of booleans as an integer, with a bit for each lane.
    pub fn pack(&self, tests: Value) -> Value {
        self.reinterpret(tests, self.module.integer_type(tests.ty().lanes().expect("a vector")))
    }

    /// The same bits as another type. A pointer is cast only to or from an integer.
    pub fn reinterpret(&self, value: Value, to: Type) -> Value {
        let cast = match [value.ty(), to].map(|ty| ty.scalar().address_space().is_some()) {
            [true, false] => LLVMBuildPtrToInt,
            [false, true] => LLVMBuildIntToPtr,
            _ => LLVMBuildBitCast,
        };
        assert_eq!(self.module.store_size_of(value.ty()), self.module.store_size_of(to));
        // SAFETY: the sizes agree, and the verifier sees the rest.
        Value(unsafe { cast(self.raw(), value.0, to.0, c"".as_ptr()) })
    }
}
