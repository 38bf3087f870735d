//! Alias analysis.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMModuleRef;

use super::{Analyses, Instruction, Module, Touch, Value};

unsafe extern "C" {
    fn ferrite_objects_disjoint(of: Analyses, a: Value, b: Value) -> bool;
    fn ferrite_objects_always_disjoint(of: Analyses, a: Value, b: Value) -> bool;
    fn ferrite_types_disjoint(of: Analyses, a: Instruction, b: Instruction) -> bool;
    fn ferrite_touch_of(
        of: Analyses,
        by: Instruction,
        access: Instruction,
        pointer: Value,
    ) -> Touch;
    fn ferrite_readable_bytes(module: LLVMModuleRef, pointer: Value) -> u64;
    fn ferrite_object_bytes(of: Analyses, object: Value) -> u64;
}

impl Instruction {
    /// Its `alias.scope` metadata. LLVM's vectorizer gives one scope to each range that it checks.
    pub fn alias_scopes(self) -> Option<Value> {
        // SAFETY: the handle is an instruction, and the name has that length.
        let scopes = unsafe {
            let context = LLVMGetTypeContext(LLVMTypeOf(self.0));
            LLVMGetMetadata(self.0, LLVMGetMDKindIDInContext(context, c"alias.scope".as_ptr(), 11))
        };
        (!scopes.is_null()).then_some(Value(scopes))
    }
}

impl Analyses {
    /// Whether no access through one pointer, at any offset, meets an access through the other.
    ///
    /// No metadata enters the query: a `noalias` scope speaks of one iteration only.
    pub fn objects_disjoint(self, a: Value, b: Value) -> bool {
        assert!(a.ty().address_space().is_some() && b.ty().address_space().is_some());
        // SAFETY: both values are pointers.
        unsafe { ferrite_objects_disjoint(self, a, b) }
    }

    /// The same, where the two pointers may come from different iterations of a loop.
    pub fn objects_always_disjoint(self, a: Value, b: Value) -> bool {
        assert!(a.ty().address_space().is_some() && b.ty().address_space().is_some());
        // SAFETY: both values are pointers.
        unsafe { ferrite_objects_always_disjoint(self, a, b) }
    }

    /// Whether the source's types keep two loads or stores apart. They may be in any function.
    pub fn types_disjoint(self, a: Instruction, b: Instruction) -> bool {
        // SAFETY: both are loads or stores.
        a.accessed().is_some()
            && b.accessed().is_some()
            && unsafe { ferrite_types_disjoint(self, a, b) }
    }

    /// What a load, a store or a call may do, in any iteration, to the bytes of a load or a store.
    pub fn touch_of_access(self, by: Instruction, access: Instruction) -> Touch {
        assert!((by.is_call() || by.accessed().is_some()) && access.accessed().is_some());
        // SAFETY: just checked.
        unsafe { ferrite_touch_of(self, by, access, Value(std::ptr::null_mut())) }
    }

    /// The same for all that a pointer reaches.
    pub fn touch_of_object(self, by: Instruction, pointer: Value) -> Touch {
        assert!(
            (by.is_call() || by.accessed().is_some()) && pointer.ty().address_space().is_some()
        );
        // SAFETY: just checked.
        unsafe { ferrite_touch_of(self, by, Instruction(std::ptr::null_mut()), pointer) }
    }

    /// The constant size of the variable or the allocation that starts at a pointer.
    pub fn object_bytes(self, object: Value) -> Option<i64> {
        assert!(object.ty().address_space().is_some());
        // SAFETY: the value is a pointer.
        i64::try_from(unsafe { ferrite_object_bytes(self, object) }).ok().filter(|&bytes| bytes > 0)
    }
}

impl Module {
    /// The bytes at a pointer that can be read anywhere in its function.
    pub fn readable_bytes(self, pointer: Value) -> i64 {
        assert!(pointer.ty().address_space().is_some());
        // SAFETY: the value is a pointer.
        i64::try_from(unsafe { ferrite_readable_bytes(self.0, pointer) }).unwrap_or(0)
    }
}
