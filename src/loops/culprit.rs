//! The variable that a user should look at, given the instruction that a rejection blames.

use super::rejection::{Reason, Rejection};
use crate::llvm::{Instruction, Opcode, Value};

/// Operations between the instruction and the variable.
const DISTANCE: usize = 12;

pub fn variable(why: &Rejection) -> Option<String> {
    let at = why.at?;
    let culprit = match why.reason {
        Reason::NonAffineSubscript | Reason::VolatileOrAtomic => array(at.accessed()?.0, at),
        Reason::VariantBase => at.accessed().map_or(at.value(), |(pointer, _)| array(pointer, at)),
        Reason::NonAffineBound
        | Reason::NonAffineBranch
        | Reason::ErrorOnData
        | Reason::SeveralExits => tested(at)?,
        _ => return None,
    };
    culprit.source_path(at)
}

/// The pointer that an address is computed from.
fn array(pointer: Value, user: Instruction) -> Value {
    let module = user.block().function().module();
    let inner = |pointer: &Value| Some(pointer.as_offset(module)?.pointer);
    std::iter::successors(Some(pointer), inner).take(DISTANCE).last().unwrap_or(pointer)
}

/// The nearest value under a branch that comes from memory, or else the nearest with a name.
fn tested(branch: Instruction) -> Option<Value> {
    let (mut reached, mut next) = (vec![*branch.operands().first()?], 0);
    while let Some(instruction) =
        reached.get(next).filter(|_| next < DISTANCE).map(|value| value.as_instruction())
    {
        next += 1;
        match instruction.map(|each| (each.opcode(), each)) {
            Some((Opcode::Load, load)) => return Some(load.value()),
            Some((Opcode::Phi, _)) | None => {}
            Some((_, operation)) => reached.extend(operation.operands()),
        }
    }
    reached
        .into_iter()
        .skip(1)
        .find(|value| !value.is_constant() && value.source_path(branch).is_some())
}
