//! Compiles a function for a later x86-64 processor than the build's, and tests for that one.

use super::helpers::Library;
use crate::generated;
use crate::llvm::{Builder, Function, Instruction, Memory, Opcode, Value};
use crate::loops::ir::{Extension, Machine};

pub const HELPER: Library = Library {
    bitcode: include_bytes!(concat!(env!("OUT_DIR"), "/processor-x86_64.bc")),
    names: &["ferrite_processor"],
};

/// A number for `has`.
pub fn ask(builder: &Builder) -> Value {
    let answer = builder.call_library(HELPER.names[0], builder.module.integer_type(64), &[]);
    let helper = answer.as_instruction().and_then(Instruction::callee).expect("a direct call");
    helper.forbid_memory();
    helper.allow_memory(Memory::Hidden);
    ["nounwind", "willreturn"].into_iter().for_each(|name| helper.add_attribute(name));
    answer
}

pub fn has(builder: &Builder, answer: Value, extension: Extension) -> Value {
    builder.at_most(builder.index(extension as i64), answer)
}

pub fn enable(function: Function, extension: Extension) {
    generated::add_features(function, extension.features());
    // The build's own processor may be one on which wide loads are split.
    function.set_setting("tune-cpu", "generic");
}

/// AVX-512 brings fused multiply-adds with it. This leaves the back end nothing to fuse, if the
/// build's own target does not.
pub fn keep_apart(function: Function, machine: Machine) {
    if machine.fuses || machine.extension != Some(Extension::Avx512) {
        return;
    }
    for each in Vec::from_iter(function.instructions()) {
        if each.calls_intrinsic("llvm.fmuladd") {
            let (builder, operands) = (Builder::before(each), each.operands());
            each.replace(builder.multiply_then_add(operands[0], operands[1], operands[2]));
        } else if matches!(each.opcode(), Opcode::FAdd | Opcode::FSub | Opcode::FMul) {
            each.forbid_contraction();
        } else if each.callee().is_some_and(|own| !own.is_intrinsic()) {
            // If it were inlined here, as at link time, its multiply-adds would be fused.
            each.remove_call_attribute("alwaysinline");
            each.add_call_attribute("noinline");
        }
    }
}
