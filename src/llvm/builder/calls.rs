//! Creates calls of functions, of intrinsics and of inline assembly.

use llvm_sys::LLVMInlineAsmDialect;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;

use super::Builder;
use crate::llvm::function::signature;
use crate::llvm::{Function, Text, Type, Value};

unsafe extern "C" {
    fn ferrite_call_intrinsic(
        builder: LLVMBuilderRef,
        name: Text,
        result: Type,
        arguments: *const Value,
        count: usize,
    ) -> Value;
}

impl Builder {
    /// Calls with the signature that the arguments imply, whatever the module declared.
    pub fn call(&self, callee: Function, result: Type, arguments: &[Value]) -> Value {
        self.call_pointer(callee.value(), result, arguments)
    }

    pub fn call_pointer(&self, callee: Value, result: Type, arguments: &[Value]) -> Value {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty()).collect();
        let (data, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let ty = signature(result, &types);
        // SAFETY: the signature matches the arguments, which LLVM only reads.
        Value(unsafe { LLVMBuildCall2(self.raw(), ty, callee.0, data, count, c"".as_ptr()) })
    }

    /// Inline assembly with side effects, and without operands.
    pub fn assembly(&self, text: &str, clobbers: &str) {
        let void = self.module.void_type();
        let (ty, dialect) = (signature(void, &[]), LLVMInlineAsmDialect::LLVMInlineAsmDialectATT);
        let [(text, length), (clobbers, count)] =
            [text, clobbers].map(|each| (each.as_ptr().cast(), each.len()));
        // SAFETY: both strings come with their lengths.
        let code = unsafe { LLVMGetInlineAsm(ty, text, length, clobbers, count, 1, 0, dialect, 0) };
        self.call_pointer(Value(code), void, &[]);
    }

    /// Calls a function of the C library, and declares it if need be.
    pub fn call_library(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let callee = self.module.function(name).unwrap_or_else(|| {
            let types: Vec<Type> = arguments.iter().map(|argument| argument.ty()).collect();
            self.module.add_function(name, result, &types)
        });
        self.call(callee, result, arguments)
    }

    pub fn intrinsic(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        // SAFETY: the name comes with its length.
        assert!(unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) } != 0);
        let (data, count) = (arguments.as_ptr(), arguments.len());
        // SAFETY: the intrinsic exists, and `Value` is transparent.
        unsafe { ferrite_call_intrinsic(self.raw(), Text::new(name), result, data, count) }
    }

    /// A string as the argument of an intrinsic.
    pub fn metadata(&self, text: &str) -> Value {
        let context = self.module.context();
        // SAFETY: the text comes with its length.
        Value(unsafe {
            LLVMMetadataAsValue(
                context,
                LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len()),
            )
        })
    }
}
