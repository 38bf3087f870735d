//! The few calls that new code makes to the C library.

use crate::llvm::{Builder, Instruction, Value};

/// The address of `errno`.
pub fn errno(builder: &Builder) -> Value {
    let address = builder.call_library("__errno_location", builder.module.pointer_type(), &[]);
    if let Some(callee) = address.as_instruction().and_then(Instruction::callee) {
        callee.forbid_memory();
        ["nounwind", "willreturn"].into_iter().for_each(|name| callee.add_attribute(name));
    }
    address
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
