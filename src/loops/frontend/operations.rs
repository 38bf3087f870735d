//! Describes an instruction for the phases that do not know LLVM.

use crate::exceptions::{is_comparison, propagates_nan, raises};
use crate::llvm::{Instruction, Opcode, Predicate};
use crate::loops::ir::{Handle, Operation, OperationKind, Operator, Type};

/// Math intrinsics that take a cycle or two, beside the extrema.
const CHEAP: [&str; 5] = ["llvm.fabs", "llvm.copysign", "llvm.floor", "llvm.ceil", "llvm.trunc"];

/// `is_invariant` tells that of an operand, by its position.
pub fn describe(
    instruction: Instruction,
    ty: Type,
    handle: Handle,
    is_invariant: impl Fn(usize) -> bool,
) -> Operation {
    Operation {
        name: function_name(instruction),
        symbol: symbol(instruction),
        kind: kind(instruction),
        ty,
        raises: raises(instruction),
        propagates_nan: propagates_nan(instruction),
        is_speculatable: instruction.is_speculatable(),
        has_vector_form: has_vector_form(instruction, is_invariant),
        is_bound_to_thread: instruction.is_call() && !instruction.is_lanewise_intrinsic(),
        reduces: (0..instruction.operands().len())
            .map(|partial| reduction(instruction, partial))
            .collect(),
        handle,
    }
}

fn kind(instruction: Instruction) -> OperationKind {
    use Opcode::*;
    let is_intrinsic = || instruction.callee().is_some_and(|callee| callee.is_intrinsic());
    let is_cheap = || {
        instruction.ty().integer_bits().is_some()
            || CHEAP.iter().any(|name| instruction.calls_intrinsic(name))
    };
    match instruction.opcode() {
        _ if is_comparison(instruction) => OperationKind::Comparison,
        FDiv | UDiv | SDiv | URem | SRem => OperationKind::Division,
        Call if instruction.calls_intrinsic("llvm.sqrt") => OperationKind::Root,
        Call if instruction.is_multiply_add() => OperationKind::MultiplyAdd,
        Call if !(is_intrinsic() && is_cheap()) => OperationKind::Library,
        Load => OperationKind::Lookup,
        Mul => OperationKind::IntegerProduct,
        FAdd | FSub => OperationKind::Sum,
        FMul => OperationKind::Product,
        SiToFp | UiToFp => OperationKind::FromInteger,
        FpToSi | FpToUi | FpExt | FpTrunc => OperationKind::Conversion,
        FNeg => OperationKind::Negation,
        Select => OperationKind::Select,
        _ => OperationKind::Simple,
    }
}

/// Lanes outside the domain compute on fillers, so no integer operation may trap.
fn has_vector_form(instruction: Instruction, is_invariant: impl Fn(usize) -> bool) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Call => {
            instruction.is_lanewise_intrinsic()
                && instruction.is_speculatable()
                && (0..instruction.operands().len())
                    .all(|index| !instruction.operand_stays_scalar(index) || is_invariant(index))
        }
        UDiv | SDiv | URem | SRem => {
            instruction.operand(1).as_integer().is_some_and(|divisor| divisor > 0)
        }
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FNeg | FAdd | FSub | FMul | FDiv
        | Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp | BitCast
        | ICmp | FCmp | Select => true,
        _ => false,
    }
}

/// Integer arithmetic that wraps is associative and commutative, and so are minima and maxima.
/// Floating-point arithmetic counts only with the `reassoc` flag. `partial` is the operand that
/// holds the result so far.
fn reduction(instruction: Instruction, partial: usize) -> Option<Operator> {
    use Opcode::*;
    let ty = instruction.ty();
    if !(ty.integer_bits().is_some()
        || ty.is_float_or_double() && instruction.allows_reassociation())
    {
        return None;
    }
    match (instruction.opcode(), partial) {
        (Add | FAdd, _) | (Sub | FSub, 0) => Some(Operator::Add),
        (Mul | FMul, _) => Some(Operator::Multiply),
        (And, _) => Some(Operator::And),
        (Or, _) => Some(Operator::Or),
        (Xor, _) => Some(Operator::Xor),
        (Call, 2) if instruction.calls_intrinsic("llvm.fmuladd") => Some(Operator::Add),
        (Call, _) => ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"]
            .into_iter()
            .find(|name| instruction.calls_intrinsic(name))
            .map(Operator::Extremum),
        _ => None,
    }
}

fn symbol(instruction: Instruction) -> Option<&'static str> {
    use Opcode::*;
    if let Some((left, predicate, _)) = instruction.comparison() {
        return Some(match (predicate, left == instruction.operand(0)) {
            (Predicate::Equal, _) => "==",
            (Predicate::NotEqual, _) => "!=",
            (Predicate::Less { or_equal: false, .. }, true) => "<",
            (Predicate::Less { or_equal: false, .. }, false) => ">",
            (Predicate::Less { or_equal: true, .. }, true) => "<=",
            (Predicate::Less { or_equal: true, .. }, false) => ">=",
        });
    }
    Some(match instruction.opcode() {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        UDiv | SDiv | FDiv => "/",
        URem | SRem => "%",
        Shl => "<<",
        LShr | AShr => ">>",
        And => "&",
        Or => "|",
        Xor => "^",
        _ => return None,
    })
}

/// `fmuladd` for `llvm.fmuladd.f64`, and `olt` for that comparison.
fn function_name(instruction: Instruction) -> String {
    let name = instruction.float_predicate().unwrap_or_else(|| instruction.mnemonic());
    name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or(&name).into()
}
