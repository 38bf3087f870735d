//! Attributes of functions and of their parameters.

use llvm_sys::LLVMAttributeFunctionIndex as ON_FUNCTION;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMAttributeRef;

use super::{Function, Instruction, Value, copy_string};

unsafe extern "C" {
    fn ferrite_forbid_capture(parameter: Value);
    fn ferrite_forbid_memory(function: Function);
    fn ferrite_allow_memory(function: Function, which: Memory);
}

/// A part of memory that a function may touch.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Memory {
    /// What its pointer arguments reach.
    Arguments,
    Errno,
    /// What no load or store can reach, such as the state of the scratch memory.
    Hidden,
    All,
}

/// Those that LLVM 19 lacks. No function has them there.
const RECENT: [&str; 3] = ["sanitize_alloc_token", "sanitize_realtime", "sanitize_type"];

/// The number of one of LLVM's own attributes, such as `nounwind`.
fn kind(name: &str) -> u32 {
    // SAFETY: the name comes with its length.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0 || RECENT.contains(&name), "LLVM has the attribute {name}");
    kind
}

impl Instruction {
    pub fn remove_call_attribute(self, name: &str) {
        assert!(self.is_call());
        // SAFETY: it is a call.
        unsafe { LLVMRemoveCallSiteEnumAttribute(self.0, ON_FUNCTION, kind(name)) }
    }

    pub fn add_call_attribute(self, name: &str) {
        assert!(self.is_call());
        let context = self.block().function().module().context();
        // SAFETY: it is a call, and the attribute is made in its context.
        unsafe {
            LLVMAddCallSiteAttribute(
                self.0,
                ON_FUNCTION,
                LLVMCreateEnumAttribute(context, kind(name), 0),
            )
        }
    }
}

impl Function {
    fn attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        let kind = Some(kind(name)).filter(|&kind| kind != 0)?;
        // SAFETY: the handle is a function.
        Some(unsafe { LLVMGetEnumAttributeAtIndex(self.0, ON_FUNCTION, kind) })
            .filter(|attribute| !attribute.is_null())
    }

    fn add_at(self, index: u32, name: &str) {
        // SAFETY: the kind exists, and the attribute is made in the function's context.
        unsafe {
            let attribute = LLVMCreateEnumAttribute(self.module().context(), kind(name), 0);
            LLVMAddAttributeAtIndex(self.0, index, attribute);
        }
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// Whether the function is to be optimized, and not for its size.
    pub fn wants_speed(self) -> bool {
        !["optnone", "optsize", "minsize"].iter().any(|name| self.has_attribute(name))
    }

    pub fn add_attribute(self, name: &str) {
        self.add_at(ON_FUNCTION, name);
    }

    pub fn remove_attribute(self, name: &str) {
        // SAFETY: the handle is a function.
        unsafe { LLVMRemoveEnumAttributeAtIndex(self.0, ON_FUNCTION, kind(name)) }
    }

    pub fn add_parameter_attribute(self, parameter: usize, name: &str) {
        assert!(parameter < self.parameters().len());
        self.add_at(parameter as u32 + 1, name);
    }

    /// Gives it and its calls the convention `preserve_most`. It has no other users.
    pub fn preserve_registers(self) {
        let convention = llvm_sys::LLVMCallConv::LLVMPreserveMostCallConv as u32;
        for call in self.value().users() {
            assert_eq!(call.callee(), Some(self));
            // SAFETY: it is a call.
            unsafe { LLVMSetInstructionCallConv(call.0, convention) }
        }
        // SAFETY: the handle is a function.
        unsafe { LLVMSetFunctionCallConv(self.0, convention) }
    }

    pub fn add_result_attribute(self, name: &str) {
        self.add_at(llvm_sys::LLVMAttributeReturnIndex, name);
    }

    pub fn forbid_capture(self, parameter: usize) {
        // SAFETY: the value is a parameter.
        unsafe { ferrite_forbid_capture(self.parameters()[parameter]) }
    }

    pub fn is_restrict_parameter(self, value: Value) -> bool {
        self.parameter_has(value, "noalias")
    }

    /// Whether it points to a copy that the call makes.
    pub fn is_copied_parameter(self, value: Value) -> bool {
        self.parameter_has(value, "byval")
    }

    fn parameter_has(self, value: Value, name: &str) -> bool {
        let index = self.parameters().iter().position(|&parameter| parameter == value);
        let Some(index) = index else { return false };
        // SAFETY: the parameter exists.
        !unsafe { LLVMGetEnumAttributeAtIndex(self.0, index as u32 + 1, kind(name)) }.is_null()
    }

    /// Copies an attribute with its argument, if the other function has it.
    pub fn inherit_attribute(self, from: Self, name: &str) {
        if let Some(attribute) = from.attribute(name) {
            // SAFETY: it is a function attribute from the same context.
            unsafe { LLVMAddAttributeAtIndex(self.0, ON_FUNCTION, attribute) }
        }
    }

    /// The `"key"="value"` attributes.
    pub fn settings(self) -> Vec<(String, String)> {
        // SAFETY: the vector has room for all attributes, and strings come with their sizes.
        unsafe {
            let count = LLVMGetAttributeCountAtIndex(self.0, ON_FUNCTION);
            let mut all = vec![std::ptr::null_mut(); count as usize];
            LLVMGetAttributesAtIndex(self.0, ON_FUNCTION, all.as_mut_ptr());
            let strings = all.into_iter().filter(|&one| LLVMIsStringAttribute(one) != 0);
            strings
                .map(|one| {
                    (
                        setting_part(one, LLVMGetStringAttributeKind),
                        setting_part(one, LLVMGetStringAttributeValue),
                    )
                })
                .collect()
        }
    }

    pub fn setting(self, key: &str) -> Option<String> {
        // SAFETY: the key comes with its length, and what is found is a string attribute.
        unsafe {
            let (data, size) = (key.as_ptr().cast(), key.len() as u32);
            let found = LLVMGetStringAttributeAtIndex(self.0, ON_FUNCTION, data, size);
            (!found.is_null()).then(|| setting_part(found, LLVMGetStringAttributeValue))
        }
    }

    pub fn set_setting(self, key: &str, value: &str) {
        // SAFETY: both strings come with their lengths.
        unsafe {
            let attribute = LLVMCreateStringAttribute(
                self.module().context(),
                key.as_ptr().cast(),
                key.len() as u32,
                value.as_ptr().cast(),
                value.len() as u32,
            );
            LLVMAddAttributeAtIndex(self.0, ON_FUNCTION, attribute);
        }
    }

    pub fn remove_setting(self, key: &str) {
        let (data, size) = (key.as_ptr().cast(), key.len() as u32);
        // SAFETY: the key comes with its length.
        unsafe { LLVMRemoveStringAttributeAtIndex(self.0, ON_FUNCTION, data, size) }
    }

    /// Says that the function touches no memory, until [`Self::allow_memory`] adds some.
    pub fn forbid_memory(self) {
        // SAFETY: the handle is a function.
        unsafe { ferrite_forbid_memory(self) }
    }

    pub fn allow_memory(self, which: Memory) {
        // SAFETY: the handle is a function.
        unsafe { ferrite_allow_memory(self, which) }
    }
}

/// # Safety
/// `attribute` is a string attribute.
unsafe fn setting_part(
    attribute: LLVMAttributeRef,
    part: unsafe extern "C" fn(LLVMAttributeRef, *mut u32) -> *const std::ffi::c_char,
) -> String {
    let mut size = 0;
    // SAFETY: LLVM returns a string and its size.
    unsafe { copy_string(part(attribute, &mut size), size as usize) }
}
