//! Modules, functions and basic blocks.

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyFunction};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{
    LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMPointerSize, LLVMStoreSizeOfType,
};
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};
use std::ffi::CStr;

use super::recent::{ferrite_global_named, ferrite_pointer_type};
use super::{Instruction, Opcode, Text, Type, Value, c_string, list};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Module(pub(super) LLVMModuleRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Function(pub(super) LLVMValueRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Module {
    /// An empty module, in a context that lives as long as the test.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        // SAFETY: the context is never destroyed.
        Self(unsafe { LLVMModuleCreateWithNameInContext(c"test".as_ptr(), LLVMContextCreate()) })
    }

    pub(super) fn context(self) -> LLVMContextRef {
        // SAFETY: the handle is valid.
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn functions(self) -> Vec<Function> {
        // SAFETY: nothing changes the list during the walk.
        unsafe { list(LLVMGetFirstFunction(self.0), |f| LLVMGetNextFunction(f)) }
            .map(Function)
            .collect()
    }

    fn global(self, name: &str) -> Option<Value> {
        // SAFETY: the handle is valid.
        unsafe { ferrite_global_named(self.0, Text::new(name)) }.present()
    }

    pub fn function(self, name: &str) -> Option<Function> {
        self.global(name)?.as_function()
    }

    /// Whether a call of `name` would reach something other than the library's function.
    pub fn shadows(self, name: &str) -> bool {
        self.global(name)
            .is_some_and(|own| !own.as_function().is_some_and(Function::is_declaration))
    }

    /// Declares an external function. LLVM makes the name unique.
    pub fn add_function(self, name: &str, result: Type, parameters: &[Type]) -> Function {
        let signature = signature(result, parameters);
        // SAFETY: the type is a function type.
        Function(unsafe { LLVMAddFunction(self.0, c_string(name).as_ptr(), signature) })
    }

    pub fn pointer_bytes(self) -> u32 {
        // SAFETY: every module has a data layout.
        unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.0)) }
    }

    /// The distance between two array elements of a type.
    pub fn size_of(self, ty: Type) -> i64 {
        assert!(ty.is_plain_data());
        // SAFETY: the type has a fixed size.
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) as i64 }
    }

    /// The bytes that a store of a type writes.
    pub fn store_size_of(self, ty: Type) -> i64 {
        assert!(ty.is_plain_data());
        // SAFETY: the type has a fixed size.
        unsafe { LLVMStoreSizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) as i64 }
    }

    pub fn integer_type(self, bits: u32) -> Type {
        // SAFETY: the context is valid.
        Type(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    /// `float` for four bytes, and otherwise `double`.
    pub fn float_type(self, bytes: i64) -> Type {
        let make = if bytes == 4 { LLVMFloatTypeInContext } else { LLVMDoubleTypeInContext };
        // SAFETY: the context is valid.
        Type(unsafe { make(self.context()) })
    }

    pub fn pointer_type(self) -> Type {
        // SAFETY: the context is valid.
        unsafe { ferrite_pointer_type(self.context()) }
    }

    pub fn void_type(self) -> Type {
        // SAFETY: the context is valid.
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn struct_type(self, fields: &[Type]) -> Type {
        let (data, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        // SAFETY: `Type` is transparent, and LLVM only reads the array.
        Type(unsafe { LLVMStructTypeInContext(self.context(), data, count, 0) })
    }
}

pub(super) fn signature(result: Type, parameters: &[Type]) -> LLVMTypeRef {
    let (data, count) = (parameters.as_ptr().cast_mut().cast(), parameters.len() as u32);
    // SAFETY: `Type` is transparent, and LLVM only reads the array.
    unsafe { LLVMFunctionType(result.0, data, count, 0) }
}

impl Function {
    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.value().name()
    }

    pub fn rename(self, name: &str) {
        // SAFETY: the name comes with its length.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn module(self) -> Module {
        // SAFETY: a function is a global.
        Module(unsafe { LLVMGetGlobalParent(self.0) })
    }

    pub fn is_declaration(self) -> bool {
        // SAFETY: a function is a global.
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    /// Whether anything names it, be that an instruction or a constant.
    pub fn is_used(self) -> bool {
        // SAFETY: a function has a list of uses.
        unsafe { !LLVMGetFirstUse(self.0).is_null() }
    }

    /// Whether no other module can name it.
    pub fn is_internal(self) -> bool {
        // SAFETY: a function is a global.
        let linkage = unsafe { LLVMGetLinkage(self.0) };
        matches!(linkage, LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    pub fn has_personality(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { LLVMHasPersonalityFn(self.0) != 0 }
    }

    pub fn result_type(self) -> Type {
        // SAFETY: a function's value type is a function type.
        Type(unsafe { LLVMGetReturnType(LLVMGlobalGetValueType(self.0)) })
    }

    pub fn parameters(self) -> Vec<Value> {
        // SAFETY: the indices are in range.
        unsafe { (0..LLVMCountParams(self.0)).map(|i| Value(LLVMGetParam(self.0, i))).collect() }
    }

    pub fn blocks(self) -> Vec<Block> {
        // SAFETY: nothing changes the list during the walk.
        unsafe { list(LLVMGetFirstBasicBlock(self.0), |block| LLVMGetNextBasicBlock(block)) }
            .map(Block)
            .collect()
    }

    pub fn entry(self) -> Block {
        assert!(!self.is_declaration());
        // SAFETY: the function has a body.
        Block(unsafe { LLVMGetEntryBasicBlock(self.0) })
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    /// The values that it returns.
    pub fn results(self) -> impl Iterator<Item = Value> {
        let ends = self.blocks().into_iter().map(Block::terminator);
        ends.filter(|end| end.opcode() == Opcode::Return).flat_map(Instruction::operands)
    }

    pub fn append_block(self, name: &str) -> Block {
        let context = self.module().context();
        // SAFETY: the function belongs to the context.
        Block(unsafe { LLVMAppendBasicBlockInContext(context, self.0, c_string(name).as_ptr()) })
    }

    pub fn make_internal(self) {
        assert!(!self.is_declaration());
        // SAFETY: a definition may have any linkage.
        unsafe {
            LLVMSetLinkage(self.0, LLVMLinkage::LLVMInternalLinkage);
            LLVMSetUnnamedAddress(self.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        }
    }

    /// Empty unless the source names one.
    pub fn section(self) -> String {
        // SAFETY: a function is a global, and the string is copied at once.
        unsafe {
            let name = LLVMGetSection(self.0);
            if name.is_null() {
                String::new()
            } else {
                CStr::from_ptr(name).to_string_lossy().into_owned()
            }
        }
    }

    pub fn set_section(self, name: &str) {
        // SAFETY: LLVM copies the string.
        unsafe { LLVMSetSection(self.0, c_string(name).as_ptr()) }
    }

    pub fn is_valid(self) -> bool {
        let quietly = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        // SAFETY: the verifier takes any function.
        unsafe { LLVMVerifyFunction(self.0, quietly) == 0 }
    }
}

impl Block {
    pub fn value(self) -> Value {
        // SAFETY: the handle is valid.
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn function(self) -> Function {
        // SAFETY: the handle is valid.
        Function(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        // SAFETY: the walk is one step ahead, and passes delete no instruction during a walk.
        unsafe { list(LLVMGetFirstInstruction(self.0), |i| LLVMGetNextInstruction(i)) }
            .map(Instruction)
    }

    pub fn phis(self) -> impl Iterator<Item = Instruction> {
        self.instructions().take_while(|instruction| instruction.opcode() == Opcode::Phi)
    }

    /// The first instruction that code can be put before.
    pub fn start(self) -> Instruction {
        let is_fixed =
            |first: &Instruction| matches!(first.opcode(), Opcode::Phi | Opcode::LandingPad);
        self.instructions().find(|first| !is_fixed(first)).expect("the block is complete")
    }

    pub fn terminator(self) -> Instruction {
        // SAFETY: the handle is valid.
        let terminator = unsafe { LLVMGetBasicBlockTerminator(self.0) };
        assert!(!terminator.is_null(), "the block is complete");
        Instruction(terminator)
    }

    /// The successors, once for each edge. A conditional branch's true edge comes first.
    pub fn successors(self) -> Vec<Block> {
        let branch = self.terminator().0;
        // SAFETY: the instruction is a terminator, and the indices are in range.
        unsafe {
            (0..LLVMGetNumSuccessors(branch)).map(|i| Self(LLVMGetSuccessor(branch, i))).collect()
        }
    }

    /// The distinct predecessors.
    pub fn predecessors(self) -> Vec<Block> {
        let mut seen = std::collections::HashSet::new();
        let users = self.value().users().into_iter();
        users.map(Instruction::block).filter(|&block| seen.insert(block)).collect()
    }
}
