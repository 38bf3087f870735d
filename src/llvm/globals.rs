//! Global variables, and code that is linked in.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use std::collections::HashSet;
use std::ffi::CStr;

use super::triple::Triple;
use super::{Function, Module, Text, Type, Value, c_string, list};

unsafe extern "C" {
    fn ferrite_is_known_when_linking(address: Value) -> bool;
    fn ferrite_is_for_kernel(module: LLVMModuleRef) -> bool;
    fn ferrite_allow_other_object(function: Function);
    fn ferrite_place_far(variable: Value);
    fn ferrite_add_marker(module: LLVMModuleRef, name: Text);
    fn ferrite_link_bitcode(module: LLVMModuleRef, bitcode: Text) -> bool;
}

impl Module {
    /// A constant struct, with its fields at their natural alignment.
    pub fn constant_struct(self, fields: &[Value]) -> Value {
        self.structure(fields, false)
    }

    /// One with no padding.
    pub fn packed_struct(self, fields: &[Value]) -> Value {
        self.structure(fields, true)
    }

    fn structure(self, fields: &[Value], is_packed: bool) -> Value {
        assert!(fields.iter().all(|field| field.is_constant()));
        let (data, count) = (fields.as_ptr().cast_mut().cast(), fields.len() as u32);
        // SAFETY: the fields are constants, and LLVM only reads the array.
        Value(unsafe { LLVMConstStructInContext(self.context(), data, count, is_packed.into()) })
    }

    /// Adds a private global variable.
    pub fn add_variable(self, name: &str, initializer: Value, space: u32) -> Value {
        assert!(initializer.is_constant());
        // SAFETY: the initializer is a constant of the variable's type.
        unsafe {
            let global = LLVMAddGlobalInAddressSpace(
                self.0,
                initializer.ty().0,
                c_string(name).as_ptr(),
                space,
            );
            LLVMSetInitializer(global, initializer.0);
            LLVMSetLinkage(global, LLVMLinkage::LLVMPrivateLinkage);
            Value(global)
        }
    }

    /// Adds a private variable of some bytes, which start as zeros. On x86-64 it may lie beyond the
    /// code model's reach, which the user's own arrays may fill.
    pub fn add_zeros(self, name: &str, bytes: i64, alignment: u32) -> Value {
        assert!(alignment.is_power_of_two());
        let global = self.add_variable(name, self.integer_type(8).array(bytes as usize).zero(), 0);
        // SAFETY: the value is a global variable.
        unsafe {
            LLVMSetAlignment(global.0, alignment);
            ferrite_place_far(global);
        }
        global
    }

    /// Adds a private variable that each thread has its own of, and that starts as zero.
    pub fn add_thread_local(self, name: &str, ty: Type) -> Value {
        let global = self.add_variable(name, ty.zero(), 0);
        // SAFETY: the value is a global variable.
        unsafe { LLVMSetThreadLocal(global.0, 1) };
        global
    }

    /// Adds a private constant.
    pub fn add_constant(self, name: &str, initializer: Value, space: u32, alignment: u32) -> Value {
        assert!(alignment.is_power_of_two());
        let global = self.add_variable(name, initializer, space);
        // SAFETY: the value is a global variable.
        unsafe {
            LLVMSetGlobalConstant(global.0, 1);

            LLVMSetAlignment(global.0, alignment);
        }
        global
    }

    /// Adds a local symbol that stays until the object file is written, and stands for no data.
    pub fn add_marker(self, name: &str) {
        // SAFETY: LLVM copies the name.
        unsafe { ferrite_add_marker(self.0, Text::new(name)) }
    }

    fn variables(self) -> Vec<Value> {
        // SAFETY: nothing changes the list during the walk.
        unsafe { list(LLVMGetFirstGlobal(self.0), |global| LLVMGetNextGlobal(global)) }
            .map(Value)
            .collect()
    }

    /// The constants in a section of the object file.
    pub fn constants_in(self, section: &CStr) -> Vec<Value> {
        // SAFETY: the value is a global, and the string is only compared.
        let is_inside = |global: &Value| unsafe {
            let name = LLVMGetSection(global.0);
            !name.is_null() && CStr::from_ptr(name) == section
        };
        self.variables()
            .into_iter()
            .filter(|each| each.is_constant_memory())
            .filter(is_inside)
            .collect()
    }

    pub fn has_flag(self, name: &str) -> bool {
        // SAFETY: the name comes with its length.
        !unsafe { LLVMGetModuleFlag(self.0, name.as_ptr().cast(), name.len()) }.is_null()
    }

    pub fn source_name(self) -> String {
        let mut size = 0;
        // SAFETY: LLVM returns a string and its size.
        unsafe { super::copy_string(LLVMGetSourceFileName(self.0, &mut size), size) }
    }

    /// Whether the module is built with `-mcmodel=kernel`.
    pub fn is_for_kernel(self) -> bool {
        // SAFETY: the handle is valid.
        unsafe { ferrite_is_for_kernel(self.0) }
    }

    /// Whether the embedded runtime, which is built for the plugin's own system, can run in the
    /// module.
    pub fn suits_runtime(self) -> bool {
        self.triple() == Triple::parse(env!("FERRITE_TARGET")) && self.pointer_bytes() == 8
    }

    /// Links bitcode in, and returns its functions. They must have names that the module does not
    /// use.
    pub fn link(self, bitcode: &[u8]) -> Vec<Function> {
        let definitions = || self.functions().into_iter().filter(|each| !each.is_declaration());
        let own: HashSet<Function> = definitions().collect();
        // SAFETY: the bytes are only read.
        let linked = unsafe { ferrite_link_bitcode(self.0, Text::of_bytes(bitcode)) };
        assert!(linked, "the embedded bitcode links");
        definitions().filter(|each| !own.contains(each)).collect()
    }
}

impl Function {
    /// Has a declaration's address loaded from the global offset table, unless it is hidden.
    pub fn allow_other_object(self) {
        assert!(self.is_declaration());
        // SAFETY: the handle is a function.
        unsafe { ferrite_allow_other_object(self) }
    }
}

impl Value {
    /// Shows `reader` the contents of a constant global, if that is an array of bytes.
    pub fn read_bytes<T>(self, reader: impl FnOnce(&[u8]) -> T) -> Option<T> {
        // SAFETY: each call is made on the kind of value that it needs. The context owns the bytes.
        unsafe {
            let contents =
                self.is_constant_memory().then(|| Self(LLVMGetInitializer(self.0)))?.present()?;
            (!LLVMIsAConstantDataArray(contents.0).is_null()
                && LLVMIsConstantString(contents.0) != 0)
                .then(|| {
                    let mut size = 0;
                    let data = LLVMGetAsString(contents.0, &mut size);
                    reader(std::slice::from_raw_parts(data.cast(), size))
                })
        }
    }

    /// Lets a global share its address with an equal one.
    pub fn allow_merging(self) {
        assert!(self.is_constant_memory());
        // SAFETY: the value is a global variable.
        unsafe { LLVMSetUnnamedAddress(self.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr) }
    }

    /// Whether it is a variable that no other file can name, or find through a section.
    pub fn is_private_variable(self) -> bool {
        use LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
        // SAFETY: the handle is valid, and the first test shows that it is a global.
        unsafe {
            !LLVMIsAGlobalVariable(self.0).is_null()
                && matches!(LLVMGetLinkage(self.0), LLVMInternalLinkage | LLVMPrivateLinkage)
                && LLVMGetSection(self.0).as_ref().is_none_or(|&first| first == 0)
        }
    }

    /// Whether it is such a variable, of one pointer that all threads share.
    pub fn starts_as_null_pointer(self) -> bool {
        // SAFETY: the first test shows that it is a variable that has an initializer.
        self.is_private_variable()
            && unsafe {
                Self(LLVMGetInitializer(self.0)).is_null() && LLVMIsThreadLocal(self.0) == 0
            }
    }

    /// Whether any global's initializer may hold this address.
    pub fn is_known_when_linking(self) -> bool {
        // SAFETY: the handle is valid.
        unsafe { ferrite_is_known_when_linking(self) }
    }
}
