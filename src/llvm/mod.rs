//! A safe layer over the host's LLVM: llvm-sys to inspect IR, inkwell to create it, and the C++
//! shim for what the C API lacks.
//!
//! Handles are plain pointers into the host's module. They are valid for one run of a pass, which
//! is the only place to get one, and a pass keeps none between runs. That is the reason for most
//! `unsafe` blocks here; each says what else it relies on.

mod alias;
mod analyses;
mod annotations;
mod attributes;
mod builder;
mod calls;
mod control_flow;
pub mod descriptor;
mod dominators;
mod editing;
mod folding;
mod function;
mod globals;
pub mod host;
mod inlining;
mod instruction;
mod lines;
mod loops;
mod memory_ssa;
mod messages;
pub mod options;
pub mod pipeline;
mod place;
mod recent;
mod rehearsal;
mod remarks;
mod scalar_evolution;
mod sharing;
mod slots;
mod snapshots;
mod symbols;
mod target;
mod triple;
mod twins;
mod types;
mod value;
mod variables;

pub use analyses::Analyses;
pub use attributes::Memory;
pub use builder::{Arithmetic, Builder, NOT_UNROLLED, VECTORIZED};
pub use calls::{CallEffects, Touch};
pub use function::{Block, Function, Module};
pub use instruction::{Instruction, Opcode, Predicate};
pub use lines::Lines;
pub use loops::{Loop, LoopForest};
pub use memory_ssa::Origin;
pub use messages::Message;
pub use place::{Place, Position};
pub use rehearsal::Rehearsal;
pub use remarks::{RemarkKind, Remarks};
pub use scalar_evolution::{Evolution, EvolutionKind, EvolutionParts};
pub use snapshots::{End, Snapshot};
pub use target::Target;
pub use types::Type;
pub use value::Value;

use std::ffi::{CStr, CString, c_char, c_void};
use std::marker::PhantomData;

// The host supplies LLVM to the plugin, but a test has no host.
#[cfg(test)]
#[link(name = "LLVM")]
unsafe extern "C" {}

/// A borrowed string, as the shim passes it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a> {
    data: *const c_char,
    size: usize,
    borrow: PhantomData<&'a str>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    fn of_bytes(bytes: &'a [u8]) -> Self {
        Self { data: bytes.as_ptr().cast(), size: bytes.len(), borrow: PhantomData }
    }

    pub fn to_owned(self) -> String {
        // SAFETY: a `Text` borrows `size` bytes at `data`.
        unsafe { copy_string(self.data, self.size) }
    }
}

/// Takes any number of strings from the shim.
#[repr(C)]
struct TextSink {
    strings: *mut c_void,
    take: extern "C" fn(*mut c_void, Text),
}

impl TextSink {
    fn collect(fill: impl FnOnce(Self)) -> Vec<String> {
        extern "C" fn take(strings: *mut c_void, text: Text) {
            // SAFETY: it is the vector below, and the shim keeps no sink.
            unsafe { &mut *strings.cast::<Vec<String>>() }.push(text.to_owned());
        }
        let mut strings: Vec<String> = Vec::new();
        fill(Self { strings: (&raw mut strings).cast(), take });
        strings
    }
}

/// # Safety
/// `data` points to `size` bytes, unless `size` is zero.
unsafe fn copy_string(data: *const c_char, size: usize) -> String {
    if size == 0 {
        return String::new();
    }
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(data.cast(), size) }).into_owned()
}

/// # Safety
/// `message` is a string that LLVM allocated and that nothing else frees.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("no NUL is left")
}

/// Walks one of LLVM's linked lists.
fn list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(next(item)))
}
