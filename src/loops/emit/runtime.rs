//! The few calls that new code makes to the C library.

use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::loops::plan::ALIGNMENT;

/// The address of `errno`.
pub fn errno(builder: &Builder) -> Value {
    let address = builder.call_library("__errno_location", builder.module.pointer_type(), &[]);
    if let Some(callee) = address.as_instruction().and_then(Instruction::callee) {
        callee.forbid_memory();
        ["nounwind", "willreturn"].into_iter().for_each(|name| callee.add_attribute(name));
    }
    address
}

/// Runs `work` and puts `errno` back: the original nest does not touch it.
fn keeping_errno<T>(builder: &Builder, work: impl FnOnce() -> T) -> T {
    let errno = errno(builder);
    let saved = builder.load(builder.module.integer_type(32), errno, None);
    let result = work();
    builder.store_volatile(saved, errno);
    result
}

/// A block from `malloc`, or null, with room for `bytes` after its first aligned address.
pub fn allocate(builder: &Builder, bytes: Value) -> Value {
    let size = builder.arithmetic(Arithmetic::Add, bytes, builder.index(ALIGNMENT));
    keeping_errno(builder, || {
        builder.call_library("malloc", builder.module.pointer_type(), &[size])
    })
}

pub fn aligned(builder: &Builder, block: Value) -> Value {
    let negated = builder.arithmetic(Arithmetic::Sub, builder.index(0), builder.address_of(block));
    builder
        .offset(block, builder.arithmetic(Arithmetic::And, negated, builder.index(ALIGNMENT - 1)))
}

pub fn release(builder: &Builder, block: Value) {
    keeping_errno(builder, || builder.call_library("free", builder.module.void_type(), &[block]));
}

/// Writes a line to standard error, in one call so that threads do not mix their lines.
pub fn trace(builder: &Builder, line: &str) {
    let (line, module) = (format!("ferrite: {line}\n"), builder.module);
    let arguments = [
        module.integer_type(32).constant(libc::STDERR_FILENO.into()),
        builder.text(&line),
        builder.index(line.len() as i64),
    ];
    builder.call_library("write", module.integer_type(64), &arguments);
}
