//! How an operation is done for several lanes.

use crate::exceptions::is_library_root;
use crate::llvm::{Instruction, Opcode, Target, Type};

/// Their results are defined to the last bit.
const EXACT: [&str; 21] = [
    "arithmetic.fence",
    "ceil",
    "copysign",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "maximum",
    "maximumnum",
    "maxnum",
    "minimum",
    "minimumnum",
    "minnum",
    "nearbyint",
    "rint",
    "round",
    "roundeven",
    "sqrt",
    "trunc",
    "is.fpclass",
    "canonicalize",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VectorForm {
    /// The same operation on vectors.
    Whole,
    /// A `sqrt` of the C library: the instruction, and calls for the lanes that set `errno`.
    Root,
    /// Fortran's conversion to an integer: the instruction, but for lanes that are out of range.
    Saturating,
    LaneByLane,
}

pub fn is_exact_intrinsic(call: Instruction) -> bool {
    call.callee().is_some_and(|callee| callee.is_intrinsic())
        && EXACT.iter().any(|name| call.calls_intrinsic_named(name))
}

/// Whether a vector, or a struct of vectors, can hold values of a type.
pub fn has_lanes(ty: Type) -> bool {
    ty.fields().map_or(ty.is_element(), |fields| fields.into_iter().all(Type::is_element))
        && ty.address_space().is_none_or(|space| space == 0)
}

pub fn of(operation: Instruction, target: &Target) -> VectorForm {
    let has_floats = || {
        let values = operation.operands().into_iter().chain([operation.value()]);
        values.into_iter().any(|each| each.ty().is_floating_point())
    };
    let is_x86 = target.architecture() == "x86_64";
    let is_whole = match operation.opcode() {
        Opcode::Call if is_library_root(operation) => {
            return VectorForm::Root;
        }
        Opcode::Call
            if operation.calls_intrinsic("llvm.fptosi.sat")
                && operation.operand(0).ty().is_float_or_double() =>
        {
            return VectorForm::Saturating;
        }
        Opcode::Call if operation.calls_intrinsic("llvm.arithmetic.fence") => true,
        Opcode::Call => {
            operation.is_lanewise_intrinsic()
                && operation.ty().is_element()
                && (!has_floats() || is_exact_intrinsic(operation))
        }
        Opcode::FRem => false,
        // The back end does these with conversions that raise exceptions of their own.
        Opcode::FpToUi => {
            operation.ty().integer_bits() <= Some(32)
                || !is_x86
                || target.has_x86_feature("avx512dq")
        }
        Opcode::Shl => {
            !is_x86 || operation.operand(1).is_constant() || target.has_x86_feature("avx2")
        }
        _ => true,
    };
    if is_whole { VectorForm::Whole } else { VectorForm::LaneByLane }
}

/// The comparison of a selection such as `a < b ? a : b`.
pub fn extremum_test(select: Instruction) -> Option<Instruction> {
    let is_select = select.opcode() == Opcode::Select;
    let test = is_select.then(|| select.operand(0).as_instruction())??;
    let is_ordering =
        test.float_predicate().is_some_and(|name| ["lt", "le", "gt", "ge"].contains(&&name[1..]));
    let ([a, b], arms) = (<[_; 2]>::try_from(test.operands()).ok()?, &select.operands()[1..]);
    (is_ordering && (arms == [a, b] || arms == [b, a])).then_some(test)
}
