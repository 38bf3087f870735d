//! Constants, global variables, and code that is linked in.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use super::{Module, Text, Type, Value, c_string};

unsafe extern "C" {
    fn ferrite_fold_load(module: LLVMModuleRef, pointer: Value, offset: i64, ty: Type) -> Value;
    fn ferrite_link_bitcode(module: LLVMModuleRef, bitcode: Text) -> bool;
}

impl Module {
    /// What a load gives at some bytes past a pointer, if that memory is constant.
    pub fn fold_load(self, pointer: Value, offset: i64, ty: Type) -> Option<Value> {
        assert!(pointer.ty().address_space().is_some() && ty.is_plain_data());
        // SAFETY: just checked.
        unsafe { ferrite_fold_load(self.0, pointer, offset, ty) }.present()
    }

    /// A constant struct, with its fields at their natural alignment.
    pub fn constant_struct(self, fields: &[Value]) -> Value {
        assert!(fields.iter().all(|field| field.is_constant()));
        let (data, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        // SAFETY: the fields are constants, and LLVM only reads the array.
        Value(unsafe { LLVMConstStructInContext(self.context(), data, count, 0) })
    }

    /// Adds a private global variable.
    pub fn add_variable(self, name: &str, initializer: Value) -> Value {
        assert!(initializer.is_constant());
        // SAFETY: the initializer is a constant of the variable's type.
        unsafe {
            let global = LLVMAddGlobal(self.0, initializer.ty().0, c_string(name).as_ptr());
            LLVMSetInitializer(global, initializer.0);
            LLVMSetLinkage(global, LLVMLinkage::LLVMPrivateLinkage);
            Value(global)
        }
    }

    /// Adds a private constant, whose address means nothing.
    pub fn add_constant(self, name: &str, initializer: Value) -> Value {
        let global = self.add_variable(name, initializer);
        // SAFETY: the value is a global variable.
        unsafe {
            LLVMSetGlobalConstant(global.0, 1);
            LLVMSetUnnamedAddress(global.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        }
        global
    }

    /// Links bitcode in. Its definitions must have names that the module does not use.
    pub fn link(self, bitcode: &[u8]) {
        // SAFETY: the bytes are only read.
        let linked = unsafe { ferrite_link_bitcode(self.0, Text::of_bytes(bitcode)) };
        assert!(linked, "the embedded bitcode links");
    }
}
