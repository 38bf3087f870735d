//! Calls `runtime/scratch.c`, which has the memory for buffers and temporaries.

use super::helpers::Library;
use crate::llvm::{Arithmetic, Builder, Instruction, Memory, Module, Value};
use crate::loops::limits;
use crate::loops::lower::ALIGNMENT;

const NAMES: [&str; 2] = ["ferrite_claim", "ferrite_yield"];

/// The runtime needs no C library, so it serves these two whatever the plugin was built for.
pub fn library(module: Module) -> Option<Library> {
    let bitcode: &[u8] = match &module.triple().architecture[..] {
        "x86_64" => include_bytes!(concat!(env!("OUT_DIR"), "/scratch-x86_64.bc")),
        "aarch64" => include_bytes!(concat!(env!("OUT_DIR"), "/scratch-aarch64.bc")),
        _ if module.suits_runtime() => include_bytes!(concat!(env!("OUT_DIR"), "/scratch.bc")),
        _ => return None,
    };
    Some(Library { bitcode, names: &NAMES })
}

/// A block of some bytes, or null.
pub fn claim(builder: &Builder, bytes: Value) -> Value {
    let block = builder.call_library(NAMES[0], builder.module.pointer_type(), &[bytes]);
    describe(block, &[Memory::Hidden]);
    block
}

pub fn release(builder: &Builder, block: Value) {
    let call = builder.call_library(NAMES[1], builder.module.void_type(), &[block]);
    describe(call, &[Memory::Hidden, Memory::Arguments]);
}

fn describe(call: Value, effects: &[Memory]) {
    let callee = call.as_instruction().and_then(Instruction::callee).expect("a direct call");
    callee.forbid_memory();
    effects.iter().for_each(|&memory| callee.allow_memory(memory));
    ["nounwind", "willreturn"].into_iter().for_each(|name| callee.add_attribute(name));
    if !callee.result_type().is_void() {
        callee.add_result_attribute("noalias");
    }
}

/// A block that the caller of a new version has claimed for the source's own temporaries. The new
/// version gets the rest of it.
#[derive(Clone, Copy)]
pub struct Arena {
    pub block: Value,
    pub rest: Value,
    pub room: Value,
}

impl Arena {
    /// Only the pages that are used count, so it asks for all that `threads` may have.
    pub fn claim(builder: &Builder, threads: Value) -> Self {
        let bytes = builder.arithmetic(Arithmetic::Mul, builder.index(limits::SCRATCH), threads);
        let block = claim(builder, bytes);
        let room = builder.select(builder.is_null(block), builder.index(0), bytes);
        Self { block, rest: block, room }
    }

    /// The next bytes, or null if they are not wanted or do not fit.
    pub fn take(&mut self, builder: &Builder, bytes: Value, is_wanted: Value) -> Value {
        let and = |a, b| builder.arithmetic(Arithmetic::And, a, b);
        let (bytes, zero) = (builder.freeze(bytes), builder.index(0));
        let fits = and(builder.at_most(zero, bytes), builder.at_most(bytes, self.room));
        let is_taken = and(is_wanted, fits);
        let padded = builder.arithmetic(Arithmetic::Add, bytes, builder.index(ALIGNMENT - 1));
        let used = builder.select(is_taken, and(padded, builder.index(-ALIGNMENT)), zero);
        let start = builder.select(is_taken, self.rest, self.rest.ty().zero());
        self.rest = builder.offset(self.rest, used);
        self.room = builder.arithmetic(Arithmetic::Sub, self.room, used);
        start
    }
}
