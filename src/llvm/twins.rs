//! Twins: copies of functions that take one more pointer, and the symbols that lead to them.

use llvm_sys::core::LLVMGetCalledValue;
use llvm_sys::prelude::LLVMModuleRef;

use super::{Function, Instruction, Module, Text, TextSink, Value};

unsafe extern "C" {
    fn ferrite_has_exact_body(function: Function) -> bool;
    fn ferrite_binds_locally(function: Function) -> bool;
    fn ferrite_may_have_twin(function: Function) -> bool;
    fn ferrite_declare_twin(function: Function, name: Text) -> Function;
    fn ferrite_define_twin(twin: Function, function: Function, copies_body: bool);
    fn ferrite_divert_call(
        call: Instruction,
        test: Value,
        twin: Value,
        added: Value,
    ) -> Instruction;
    fn ferrite_own_address(function: Function) -> Value;
    fn ferrite_define_beside(function: Function, name: Text, contents: Value);
    fn ferrite_weak_reference(module: LLVMModuleRef, name: Text, is_hidden: bool) -> Value;
    fn ferrite_add_to_section(module: LLVMModuleRef, section: Text, contents: Value);
    fn ferrite_describe_signature(call_or_function: Value, sink: TextSink);
}

pub(super) const TWIN_SUFFIX: &str = ".resident";

fn signature(call_or_function: Value) -> Option<String> {
    // SAFETY: the callers pass a call or a function.
    TextSink::collect(|sink| unsafe { ferrite_describe_signature(call_or_function, sink) }).pop()
}

impl Function {
    /// Whether the linker keeps this very body, and not one from the same source.
    pub fn has_exact_body(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { ferrite_has_exact_body(self) }
    }

    /// Whether the loader cannot interpose another definition.
    pub fn binds_locally(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { ferrite_binds_locally(self) }
    }

    pub fn may_have_twin(self) -> bool {
        // SAFETY: the handle is a function.
        self.has_final_body() && unsafe { ferrite_may_have_twin(self) }
    }

    pub fn declare_twin(self) -> Self {
        // SAFETY: LLVM copies the name.
        unsafe { ferrite_declare_twin(self, Text::new(&(self.name() + TWIN_SUFFIX))) }
    }

    pub fn twin(self) -> Option<Self> {
        self.module().function(&(self.name() + TWIN_SUFFIX))
    }

    /// Makes this a copy of `original`, or else a call of it. No handle into an earlier body may be
    /// used again.
    pub fn define_as_twin_of(self, original: Self, copies_body: bool) {
        assert!(original.has_final_body());
        assert_eq!(self.parameters().len(), original.parameters().len() + 1);
        // SAFETY: just checked.
        unsafe { ferrite_define_twin(self, original, copies_body) }
    }

    /// The address of this file's definition, whatever the name comes to stand for.
    pub fn own_address(self) -> Value {
        assert!(self.has_exact_body());
        // SAFETY: just checked.
        unsafe { ferrite_own_address(self) }
    }

    /// Defines a weak constant that is as visible as this function.
    pub fn define_beside(self, name: &str, contents: Value) {
        assert!(contents.is_constant());
        // SAFETY: just checked.
        unsafe { ferrite_define_beside(self, Text::new(name), contents) }
    }

    /// Its type and its calling convention, unless it has variable arguments.
    pub fn signature(self) -> Option<String> {
        signature(self.value())
    }
}

impl Instruction {
    /// The function or the pointer that a call calls.
    pub fn called(self) -> Value {
        assert!(self.is_call());
        // SAFETY: just checked.
        Value(unsafe { LLVMGetCalledValue(self.0) })
    }

    /// That of the function which a call expects.
    pub fn signature(self) -> Option<String> {
        self.is_call().then(|| signature(self.value()))?
    }

    /// Makes the call only where `test` fails. Elsewhere, `twin` is called with one more argument,
    /// which is no constant. Returns that call.
    pub fn divert(self, test: Value, twin: Value, added: Value) -> Self {
        assert!(self.signature().is_some() && !added.is_constant());
        // SAFETY: just checked.
        unsafe { ferrite_divert_call(self, test, twin, added) }
    }
}

impl Module {
    /// A constant of another file, whose address is null if no file defines it.
    pub fn weak_reference(self, name: &str) -> Value {
        // SAFETY: LLVM copies the name.
        unsafe { ferrite_weak_reference(self.0, Text::new(name), false) }
    }

    /// The same for one that the linker defines, in this executable or library.
    pub fn section_bound(self, name: &str) -> Value {
        // SAFETY: LLVM copies the name.
        unsafe { ferrite_weak_reference(self.0, Text::new(name), true) }
    }

    /// Adds a constant of whole words, which no pass and no linker removes.
    pub fn add_to_section(self, section: &str, contents: Value) {
        assert!(contents.is_constant());
        // SAFETY: just checked, and LLVM copies the name.
        unsafe { ferrite_add_to_section(self.0, Text::new(section), contents) }
    }
}
