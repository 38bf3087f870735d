//! The instructions that a SCoP may have.

use super::temporaries;
use crate::analysis::calls::{self, CallSummary, PointerArgument};
use crate::contraction;
use crate::llvm::{Analyses, Instruction, Module, Opcode, Type, Value};
use crate::loops::rejection::{Reason, Result};

/// On the declaration of a new version that is not bound yet: the name of its body.
pub const BODY: &str = "ferrite-body";

/// On the declaration of such a version's test of the shape: the name of its body.
pub const SHAPE_TEST: &str = "ferrite-shape-test";

/// The function that hides from LLVM whether such a version ran.
pub const HIDDEN: &str = "ferrite.hidden";

/// Intrinsics that mean something else in another function.
const ABOUT_FRAMES: [&str; 14] = [
    "llvm.addressofreturnaddress",
    "llvm.frameaddress",
    "llvm.gcread",
    "llvm.gcroot",
    "llvm.gcwrite",
    "llvm.localaddress",
    "llvm.localescape",
    "llvm.returnaddress",
    "llvm.sponentry",
    "llvm.stackrestore",
    "llvm.stacksave",
    "llvm.va_copy",
    "llvm.va_end",
    "llvm.va_start",
];

/// Whether the new version leaves an instruction out.
pub fn is_hint(instruction: Instruction) -> bool {
    is_capture(instruction)
        || is_opaque_flag(instruction)
        || temporaries::released(instruction).is_some()
        || calls::is_hint(instruction)
        || instruction.is_lifetime_marker()
}

/// Whether this calls an inner nest's new version. The model takes that to fail, and sees the
/// original.
pub fn is_capture(instruction: Instruction) -> bool {
    instruction.callee().is_some_and(|callee| callee.setting(BODY).is_some())
}

fn is_opaque_flag(instruction: Instruction) -> bool {
    instruction
        .callee()
        .is_some_and(|own| own.setting(SHAPE_TEST).is_some() || own.name() == HIDDEN)
}

/// Whether the call is one of Ferrite's, which no remark may blame.
pub fn is_own_call(instruction: Instruction) -> bool {
    is_capture(instruction)
        || is_opaque_flag(instruction)
        || instruction.callee().is_some_and(crate::generated::is_generated)
}

/// Whether a value is a flag that says that an inner nest's new version will be tried, or has run.
pub fn is_capture_flag(value: Value) -> bool {
    let field = value.as_instruction().filter(|field| field.extracted_field() == Some(0));
    field.and_then(|field| field.operand(0).as_instruction()).is_some_and(is_capture)
        || value.as_instruction().is_some_and(is_opaque_flag)
}

/// Whether all functions agree on how to pass a value. For wide vectors, that depends on settings
/// which differ in the new function, and which inlining changes in the old one.
pub fn is_passed_alike(module: Module, ty: Type) -> bool {
    ty.is_void() || module.size_of(ty) <= 16 && ty.lanes().is_none_or(|lanes| lanes <= 16)
}

/// Accepts plain loads, stores and branches, what computes a value from its operands alone, and calls
/// whose attributes bound their effects.
pub fn screen(analyses: Analyses, instruction: Instruction) -> Result<()> {
    if instruction.is_volatile_or_atomic() {
        return Err(Reason::VolatileOrAtomic.at(instruction));
    }
    let is_modelled = match instruction.opcode() {
        Opcode::Br | Opcode::Switch => true,
        Opcode::Load | Opcode::Store | Opcode::Phi => has_plain_types(instruction),
        Opcode::Call | Opcode::Invoke => {
            let is_known = is_hint(instruction) && temporaries::released(instruction).is_none()
                || instruction.is_complex_arithmetic()
                || temporaries::is_about_temporary(analyses, instruction);
            if !is_known && !is_modelled_call(analyses, instruction) {
                let reason = match analyses.function.has_attribute("strictfp") {
                    true => Reason::StrictFloatingPoint,
                    false => Reason::Call(instruction.callee_description()),
                };
                return Err(reason.at(instruction));
            }
            if may_change_its_bits(analyses, instruction) {
                return Err(Reason::VectorLibrary(instruction.callee_description()).at(instruction));
            }
            if contraction::may_fold(instruction) {
                return Err(Reason::ConstantPower.at(instruction));
            }
            true
        }
        Opcode::Alloca | Opcode::LandingPad => false,
        _ => instruction.is_pure() && has_plain_types(instruction),
    };
    if is_modelled {
        return Ok(());
    }
    Err(Reason::UnsupportedInstruction(instruction.mnemonic()).at(instruction))
}

/// Which iterations call a library's vector `sin`, and which the scalar one, depends on the loops
/// around the call. Only functions that are correctly rounded give the same in both.
pub fn may_change_its_bits(analyses: Analyses, call: Instruction) -> bool {
    let is_exact = |name: &&str| call.calls_intrinsic_named(name);
    analyses.has_vector_variant(call)
        && !call.allows_approximation()
        && !["sqrt", "fabs", "floor", "ceil", "fma", "copysign"].iter().any(is_exact)
}

fn has_plain_types(instruction: Instruction) -> bool {
    (instruction.ty().is_void() || instruction.ty().is_plain_data())
        && instruction.operands().iter().all(|operand| operand.ty().is_plain_data())
}

fn is_modelled_call(analyses: Analyses, call: Instruction) -> bool {
    let Some(callee) = call.callee() else { return false };
    let summary = CallSummary::of(analyses, call);
    let effects = summary.effects;
    // Such a call may print, wait for a thread, set the rounding mode or end an object's life.
    let is_unbounded = effects.hidden.writes()
        && (effects.others.writes() || callee.is_intrinsic())
        || summary.allocates_or_frees();
    // A vector of pointers, as a gather has, names no one array.
    let is_vague = |each: PointerArgument| each.pointer.ty().address_space() != Some(0);
    call.is_copyable_call()
        && effects.is_plain
        && !effects.may_unwind
        && (effects.always_returns || !effects.hidden.writes())
        && !is_unbounded
        && callee != analyses.function
        && has_plain_types(call)
        && !summary.accessed_arguments().any(is_vague)
        && means_the_same_elsewhere(call)
}

/// Whether a call does the same when another function makes it.
fn means_the_same_elsewhere(call: Instruction) -> bool {
    let module = call.block().function().module();
    let mut types = call.operands().into_iter().map(Value::ty).chain([call.ty()]);
    match call.callee().is_some_and(|callee| callee.is_intrinsic()) {
        true => !ABOUT_FRAMES.iter().any(|name| call.calls_intrinsic(name)),
        false => types.all(|ty| is_passed_alike(module, ty)),
    }
}
