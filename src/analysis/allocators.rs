//! Allocation and deallocation functions.
//!
//! LLVM says which calls allocate or free, and `allocsize` gives the size. Names are used only for
//! what no attribute says.

use crate::llvm::{Analyses, Instruction, Opcode, Value};

/// Prefixes of the mangled names of `new` and `new[]`.
const OPERATORS_NEW: [&str; 2] = ["_Znwm", "_Znam"];

/// Prefixes of the forms of `delete` and `delete[]` whose second argument is the size.
const SIZED_DELETES: [&str; 2] = ["_ZdlPvm", "_ZdaPvm"];

/// The 64-bit values whose product is the size in bytes of a static `alloca`, or of the block that
/// an allocation function returns.
pub fn size_factors(analyses: Analyses, object: Value) -> Option<Vec<Value>> {
    let (definition, word) =
        (object.as_instruction()?, analyses.function.module().integer_type(64));
    if definition.opcode() == Opcode::Alloca {
        return Some(vec![word.constant(definition.slot_bytes()?)]);
    }
    let factors = analyses.allocates(definition).then(|| definition.allocsize_arguments())??;
    factors.iter().all(|factor| factor.ty() == word).then_some(factors)
}

/// The size that a sized deallocation is given.
pub fn freed_size(call: Instruction) -> Option<Value> {
    has_prefix(call, &SIZED_DELETES).then(|| call.operand(1))
}

/// Whether the callee is any form of C++'s `new`, which may throw and may run a new-handler.
pub fn is_operator_new(call: Instruction) -> bool {
    has_prefix(call, &OPERATORS_NEW)
}

/// Goes by the name alone. Under `-fno-builtin`, [`Analyses::allocates`] is false for such a call.
pub fn is_malloc(instruction: Instruction) -> bool {
    calls_unary(instruction, "malloc")
}

/// Goes by the name alone, like [`is_malloc`].
pub fn is_free(instruction: Instruction) -> bool {
    calls_unary(instruction, "free")
}

/// Whether it is `delete` or `delete[]`, with no size and no alignment.
pub fn is_plain_delete(instruction: Instruction) -> bool {
    calls_unary(instruction, "_ZdlPv") || calls_unary(instruction, "_ZdaPv")
}

fn has_prefix(call: Instruction, prefixes: &[&str]) -> bool {
    let name = call.callee().map(|callee| callee.name());
    name.is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

fn calls_unary(call: Instruction, name: &str) -> bool {
    call.opcode() == Opcode::Call
        && call.callee().is_some_and(|callee| callee.is_declaration() && callee.name() == name)
        && call.operands().len() == 1
}
