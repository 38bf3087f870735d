//! Keeps the back end from adding floating-point operations to new code, from merging some, and from
//! making comparisons signal.

use crate::contraction::has_exact_result;
use crate::exceptions::{Raises, is_float, raises};
use crate::llvm::{Analyses, Arithmetic, Builder, Instruction, Opcode, Target, Value};

/// The narrowest vector register of x86-64.
const REGISTER_BYTES: i64 = 16;

/// The width at which AVX-512 can suppress exceptions, and the operand that asks for that.
const SILENT_BYTES: i64 = 64;
const SUPPRESS_EXCEPTIONS: i64 = 8;

/// The predicates that signal in vectors.
const ORDERINGS: [&str; 8] = ["olt", "ole", "ogt", "oge", "ult", "ule", "ugt", "uge"];

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let target = analyses.target();
    let (is_x86, mut changed) = (target.architecture() == "x86_64", false);
    for select in analyses.function.instructions().collect::<Vec<_>>() {
        if let Some(extremum) = silent_extremum(&target, select) {
            select.replace(extremum);
            changed = true;
        }
    }
    for operation in analyses.function.instructions().collect::<Vec<_>>() {
        let builder = Builder::before(operation);
        // Under clang's `-ffp-contract=fast`, even a product without `contract` would be fused.
        let would_fuse = operation.opcode() == Opcode::FMul
            && analyses.fuses_unflagged()
            && has_exact_result(operation);
        let fenced = match lanes_to_compute(operation, is_x86) {
            Some(lanes) => with_all_lanes(&builder, operation, &lanes),
            None if let Some(quiet) = quiet_comparison(&builder, &target, operation) => quiet,
            None if is_x86 && let Some(quiet) = quiet_selector(&builder, &target, operation) => {
                quiet
            }
            None if would_fuse => behind_fence(
                &builder,
                builder.copy(operation, operation.ty(), &operation.operands()),
            ),
            None => continue,
        };
        operation.value().replace_all_uses_with(fenced);
        operation.erase();
        changed = true;
    }
    changed
}

fn behind_fence(builder: &Builder, value: Value) -> Value {
    builder.intrinsic("llvm.arithmetic.fence", value.ty(), &[value])
}

/// For arithmetic on a vector that has undefined lanes, or on x86-64 fills only part of a register: the
/// back end would compute the other lanes too, on whatever they hold. Returns, for each lane, the defined
/// one that it is to compute instead.
fn lanes_to_compute(operation: Instruction, is_x86: bool) -> Option<Vec<i64>> {
    let (ty, module) = (operation.ty(), operation.block().function().module());
    let own = ty.lanes().filter(|_| {
        ty.scalar().is_float_or_double()
            && raises(operation) != Raises::Never
            && operation.operands().iter().all(|operand| operand.ty() == ty)
            && (!operation.is_call()
                || operation.is_multiply_add()
                || operation.calls_intrinsic("llvm.sqrt"))
            && operation.opcode() != Opcode::FRem
    })?;
    let is_defined = |&lane: &u32| {
        lane < own && !operation.operands().iter().any(|each| each.is_lane_undefined(lane))
    };
    let all =
        if is_x86 { own.max((REGISTER_BYTES / module.size_of(ty.scalar())) as u32) } else { own };
    let defined: Vec<u32> = (0..own).filter(is_defined).collect();
    let source =
        |lane: u32| if is_defined(&lane) { lane } else { defined[lane as usize % defined.len()] };
    (1..all as usize)
        .contains(&defined.len())
        .then(|| (0..all).map(|lane| source(lane).into()).collect())
}

/// The result is undefined in the same lanes as before, so the operations that follow see that.
fn with_all_lanes(builder: &Builder, operation: Instruction, lanes: &[i64]) -> Value {
    // Without its fence, the shuffle could be moved after the operation.
    let fill = |operand: &Value| behind_fence(builder, builder.shuffle(*operand, *operand, lanes));
    let operands: Vec<Value> = operation.operands().iter().map(fill).collect();
    let whole = behind_fence(builder, builder.copy(operation, operands[0].ty(), &operands));
    let own = i64::from(operation.ty().lanes().expect("it is a vector"));
    let kept = (0..own)
        .zip(lanes)
        .map(|(lane, &source)| if lane == source { lane } else { lanes.len() as i64 });
    builder.shuffle(whole, whole.ty().poison(), &kept.collect::<Vec<_>>())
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
    let chooses_numbers = |user: Instruction| {
        user.opcode() == Opcode::Select && is_float(user.ty()) && !is_extremum(test, user)
    };
    if !ty.is_float_or_double()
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
