//! Keeps the back end from merging floating-point operations of new code, and from making its comparisons signal.

use super::behind_fence;
use crate::contraction::has_exact_result;
use crate::exceptions::is_float;
use crate::llvm::{Analyses, Arithmetic, Builder, Instruction, Opcode, Target, Value};

/// The width at which AVX-512 can suppress exceptions, and the operand that asks for that.
const SILENT_BYTES: i64 = 64;
const SUPPRESS_EXCEPTIONS: i64 = 8;

/// The predicates that signal in vectors.
const ORDERINGS: [&str; 8] = ["olt", "ole", "ogt", "oge", "ult", "ule", "ugt", "uge"];

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let (target, mut changed) = (analyses.target(), false);
    for select in analyses.function.instructions().collect::<Vec<_>>() {
        if let Some(extremum) = silent_extremum(&target, select) {
            select.replace(extremum);
            changed = true;
        }
    }
    for operation in analyses.function.instructions().collect::<Vec<_>>() {
        let builder = Builder::before(operation);
        for index in neutral_selections(&builder, operation) {
            operation.set_operand(index, behind_fence(&builder, operation.operand(index)));
            changed = true;
        }
        // Under clang's `-ffp-contract=fast`, even a product without `contract` would be fused.
        let would_fuse = operation.opcode() == Opcode::FMul
            && analyses.fuses_unflagged()
            && has_exact_result(operation);
        let copy = || builder.copy(operation, operation.ty(), &operation.operands());
        let fenced = quiet_comparison(&builder, &target, operation)
            .or_else(|| quiet_selector(&builder, &target, operation))
            .or_else(|| quiet_term(&builder, &target, operation))
            .or_else(|| would_fuse.then(|| behind_fence(&builder, copy())));
        if let Some(fenced) = fenced {
            operation.replace(fenced);
            changed = true;
        }
    }
    changed
}

/// The operands such as `c ? y : 1` of `x / (c ? y : 1)`. The back end would make `c ? x / y : x` of that, and
/// may then divide in all lanes.
fn neutral_selections(builder: &Builder, operation: Instruction) -> Vec<usize> {
    let (neutral, sides) = match operation.opcode() {
        Opcode::FAdd => (-0.0, 0..2),
        Opcode::FSub => (0.0, 1..2),
        Opcode::FMul => (1.0, 0..2),
        Opcode::FDiv => (1.0, 1..2),
        _ => return Vec::new(),
    };
    let ty = operation.ty();
    let Some(lanes) = ty.lanes().filter(|_| !operation.allows_reassociation()) else {
        return Vec::new();
    };
    // For the other types, any constant is taken to be that one.
    let neutral =
        ty.scalar().is_element().then(|| builder.splat(ty.scalar().float(neutral), lanes));
    let is_neutral = |arm: Value| neutral.map_or(arm.is_constant(), |own| own == arm);
    let is_selection = |&side: &usize| {
        let source = operation.operand(side).as_instruction().and_then(unfrozen);
        let selection = source.filter(|own| own.opcode() == Opcode::Select);
        selection.is_some_and(|own| own.operands().into_iter().any(is_neutral))
    };
    sides.filter(is_selection).collect()
}

fn unfrozen(operation: Instruction) -> Option<Instruction> {
    match operation.opcode() {
        Opcode::Freeze => unfrozen(operation.operand(0).as_instruction()?),
        _ => Some(operation),
    }
}

/// A minimum or maximum whose comparison has other uses, and so will be a quiet one. As one instruction,
/// it does not wait for that.
fn silent_extremum(target: &Target, select: Instruction) -> Option<Value> {
    let test = (select.opcode() == Opcode::Select).then(|| select.operand(0))?.as_instruction()?;
    let (ty, function) = (select.ty(), select.block().function());
    let arms = [select.operand(1), select.operand(2)];
    let is_less = match &*test.float_predicate()? {
        "olt" => true,
        "ogt" => false,
        _ => return None,
    };
    let is_in_order = test.operands() == arms;
    let legal = function.setting("min-legal-vector-width").and_then(|bits| bits.parse().ok());
    let fits = target.has_x86_feature("avx512f")
        && ty.scalar().is_float_or_double()
        && i64::from(ty.lanes()?) * function.module().size_of(ty.scalar()) == SILENT_BYTES
        && legal.is_none_or(|bits: i64| bits >= 8 * SILENT_BYTES);
    if !fits || !is_extremum(test, select) || has_only_extrema(test) {
        return None;
    }
    let kind = if is_less == is_in_order { "min" } else { "max" };
    let element = if ty.lanes() == Some(8) { "pd" } else { "ps" };
    let builder = Builder::before(select);
    let control = builder.module.integer_type(32).constant(SUPPRESS_EXCEPTIONS);
    let name = format!("llvm.x86.avx512.{kind}.{element}.512");
    Some(builder.intrinsic(&name, ty, &[arms[0], arms[1], control]))
}

fn is_extremum(test: Instruction, user: Instruction) -> bool {
    user.opcode() == Opcode::Select
        && test.operands().iter().all(|each| user.operands().contains(each))
        && test.operand(0) != test.operand(1)
}

/// A minimum is one instruction, which signals in scalar code too.
fn has_only_extrema(test: Instruction) -> bool {
    test.value().users().into_iter().all(|user| is_extremum(test, user))
}

/// To choose between scalar numbers, x86-64 takes a comparison that signals. So that gets no NaN, but
/// numbers with the same outcome.
fn quiet_selector(builder: &Builder, target: &Target, test: Instruction) -> Option<Value> {
    let predicate = test.float_predicate().filter(|own| ORDERINGS.contains(&&**own))?;
    let (operands, ty) = (test.operands(), test.operand(0).ty());
    // With `a <= b ? a : b`, the signs of zeros rule out the one instruction.
    let is_strict = ["olt", "ogt", "ule", "uge"].contains(&&*predicate);
    let chooses_numbers = |user: Instruction| {
        user.opcode() == Opcode::Select
            && is_float(user.ty())
            && !(is_extremum(test, user) && is_strict)
    };
    if !ty.is_float_or_double()
        || target.architecture() != "x86_64"
        || test.allows_reassociation()
        || !test.value().users().into_iter().any(chooses_numbers)
    {
        return None;
    }
    // With mask registers, a quiet comparison needs no branch, and those numbers would be slow.
    if target.has_x86_feature("avx512f") {
        return Some(constrained(builder, test, &predicate));
    }
    let is_unordered = builder.are_unordered(operands[0], operands[1]);
    let is_less = predicate.starts_with('u') == predicate.contains('l');
    let numbers = [(0, !is_less), (1, is_less)].map(|(index, is_greater)| {
        builder.select(is_unordered, ty.float(u8::from(is_greater).into()), operands[index])
    });
    Some(builder.copy(test, test.ty(), &numbers))
}

/// x86-64 combines two scalar comparisons as whole registers, which signal, and hold anything in their
/// other lanes. Arm makes a mask with a comparison that signals.
fn quiet_term(builder: &Builder, target: &Target, test: Instruction) -> Option<Value> {
    let predicate = test.float_predicate().filter(|own| !["true", "false"].contains(&&**own))?;
    let would_signal = |user: Instruction| match target.architecture() {
        "x86_64" => user.ty() == test.ty() && user.opcode() != Opcode::Phi,
        "aarch64" => makes_mask(user),
        _ => false,
    };
    (test.operand(0).ty().is_float_or_double()
        && !test.allows_reassociation()
        && test.value().users().into_iter().any(would_signal))
    .then(|| constrained(builder, test, &predicate))
}

fn makes_mask(user: Instruction) -> bool {
    user.opcode() == Opcode::SExt
        || user.opcode() == Opcode::Freeze && user.value().users().into_iter().any(makes_mask)
}

fn constrained(builder: &Builder, test: Instruction, predicate: &str) -> Value {
    let [predicate, exceptions] = [predicate, "fpexcept.ignore"].map(|text| builder.metadata(text));
    let arguments = [test.operand(0), test.operand(1), predicate, exceptions];
    builder.intrinsic("llvm.experimental.constrained.fcmp", test.ty(), &arguments)
}

/// A scalar comparison is quiet, and may stand for `isless`, or for `<` behind a test for NaN. In vectors,
/// the back end would choose one that raises `invalid` for a NaN.
fn quiet_comparison(builder: &Builder, target: &Target, test: Instruction) -> Option<Value> {
    let predicate = test.float_predicate()?;
    let (operands, is_ordering) = (test.operands(), ORDERINGS.contains(&&*predicate));
    let (ty, is_x86) = (operands[0].ty(), target.architecture() == "x86_64");
    let is_quiet = ["oeq", "une"].contains(&&*predicate) || is_x86 && !is_ordering;
    let lanes = ty.lanes().filter(|_| ty.scalar().is_float_or_double())?;
    if is_quiet || has_only_extrema(test) {
        return None;
    }
    // Only AVX has such instructions. Elsewhere, the back end would take the vectors apart.
    if target.has_x86_feature("avx") {
        return Some(constrained(builder, test, &predicate));
    }
    // Arm's back end would merge two comparisons for NaN into ones that signal.
    let bits = builder.module.integer_type(8 * builder.module.size_of(ty.scalar()) as u32);
    let size = |number: Value| {
        let positive = builder.intrinsic("llvm.fabs", ty, &[number]);
        let hidden = builder.intrinsic("llvm.arithmetic.fence", ty, &[positive]);
        builder.reinterpret(hidden, bits.vector(lanes))
    };
    let infinity = builder
        .reinterpret(builder.splat(ty.scalar().float(f64::INFINITY), lanes), bits.vector(lanes));
    let is_nan = |number| {
        if is_x86 { builder.is_nan(number) } else { builder.below(infinity, size(number)) }
    };
    let [a, b] = [0, 1].map(|index| is_nan(operands[index]));
    let is_unordered = builder.arithmetic(Arithmetic::Or, a, b);
    let numbers = [0, 1].map(|index| builder.select(is_unordered, ty.zero(), operands[index]));
    let otherwise = builder.splat(builder.boolean(predicate.starts_with('u')), lanes);
    Some(builder.select(is_unordered, otherwise, builder.copy(test, test.ty(), &numbers)))
}
