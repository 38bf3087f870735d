//! What the shim offers in place of the C functions that older hosts lack. See `host.rs`.

use llvm_sys::LLVMTypeKind;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

use super::{Instruction, Text, Type, Value};

unsafe extern "C" {
    pub fn ferrite_type_kind(ty: Type) -> LLVMTypeKind;
    pub fn ferrite_array_type(element: Type, length: u64) -> Type;
    pub fn ferrite_pointer_type(context: LLVMContextRef) -> Type;
    pub fn ferrite_constant_bytes(context: LLVMContextRef, bytes: Text) -> Value;
    pub fn ferrite_constant_field(aggregate: Value, index: u32) -> Value;
    pub fn ferrite_global_named(module: LLVMModuleRef, name: Text) -> Value;
    pub fn ferrite_case_value(switch: Instruction, successor: u32) -> Value;
    pub fn ferrite_gep_flags(gep: Value) -> u32;
    pub fn ferrite_has_no_signed_wrap(instruction: Instruction) -> bool;
    pub fn ferrite_is_disjoint(or: Instruction) -> bool;
    pub fn ferrite_is_non_negative(extension: Instruction) -> bool;
    pub fn ferrite_allows_reassociation(instruction: Instruction) -> bool;
}
