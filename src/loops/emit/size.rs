//! The size of new code, in the instructions that LLVM will have to compile.

use crate::llvm::{Function, Instruction, Opcode};
use crate::loops::ir::Machine;

/// The test and the branch for one lane of a masked access that the target lacks.
const LANE: usize = 8;

/// A sanitizer's test of one access or lane, with its report.
const SANITIZER_TEST: usize = 20;

pub fn of(functions: &[Function], machine: Machine) -> usize {
    let instructions = functions.iter().flat_map(|function| function.instructions());
    instructions.map(|instruction| 1 + expansion(instruction, machine)).sum()
}

fn expansion(instruction: Instruction, machine: Machine) -> usize {
    let test = if machine.is_sanitized { SANITIZER_TEST } else { 0 };
    let is_store =
        ["llvm.masked.store", "llvm.masked.scatter"].map(|name| instruction.calls_intrinsic(name));
    let vector = match instruction.opcode() {
        Opcode::Load | Opcode::Store => return test,
        _ if instruction.calls_intrinsic("llvm.masked.load") => instruction.ty(),
        _ if is_store.contains(&true) => instruction.operand(0).ty(),
        _ => return 0,
    };
    let bytes = instruction.block().function().module().size_of(vector.scalar());
    let is_native = machine.masked_bytes.is_some_and(|least| bytes >= least);
    vector.lanes().unwrap_or(1) as usize * (test + if is_native { 0 } else { LANE })
}
