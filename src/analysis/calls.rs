//! What a call does, as far as its attributes and LLVM's knowledge of the library say.
//!
//! Nothing here looks into the callee's body. A pass that does so should try that first, since a
//! program may define its own `operator delete`.

use crate::llvm::{Analyses, CallEffects, Instruction, Touch, Value};

/// Intrinsics that compute nothing and change no memory. Their attributes claim side effects, but
/// only so that LLVM keeps them in place.
const HINTS: [&str; 8] = [
    "llvm.assume",
    "llvm.donothing",
    "llvm.experimental.noalias.scope.decl",
    "llvm.fake.use",
    "llvm.prefetch",
    "llvm.pseudoprobe",
    "llvm.sideeffect",
    "llvm.var.annotation",
];

/// Functions of the C library that can set `errno` to only one code, grouped by that code.
const SINGLE_ERRNO: [&[&str]; 2] = [
    &["acos", "acosh", "asin", "cos", "fmod", "sin", "sqrt"],
    &["cosh", "exp", "exp10", "exp2", "expm1", "hypot", "sinh"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    /// See [`is_hint`].
    Hint,
    LifetimeMarker,
    StackSave,
    StackRestore,
    /// A `memset`, `memcpy` or `memmove` that is not volatile. A `memset` has no source.
    MemIntrinsic {
        target: Value,
        source: Option<Value>,
        length: Value,
    },
    /// It returns new memory, and leaves old memory alone.
    Allocation,
    /// It frees this pointer, and returns nothing.
    Free(Value),
    /// It frees a pointer, and may return that pointer or another.
    FreeWithResult,
    /// Only its attributes describe it.
    Other,
}

pub struct CallSummary {
    pub call: Instruction,
    pub kind: CallKind,
    pub effects: CallEffects,
}

/// An argument that is a pointer, or a vector of pointers.
#[derive(Clone, Copy)]
pub struct PointerArgument {
    pub pointer: Value,
    /// What the call may do through it.
    pub touch: Touch,
}

/// Whether an instruction only informs the optimizer, the processor or a tool.
pub fn is_hint(instruction: Instruction) -> bool {
    instruction.callee().is_some_and(|callee| callee.is_intrinsic())
        && HINTS.iter().any(|hint| instruction.calls_intrinsic(hint))
}

impl CallKind {
    /// `analyses` are those of the call's function.
    pub fn of(analyses: Analyses, call: Instruction) -> Self {
        if let Some(length) = call.block_length() {
            let source = Some(call.operand(1)).filter(|it| it.ty().address_space().is_some());
            return Self::MemIntrinsic { target: call.operand(0), source, length };
        }
        match analyses.freed_pointer(call) {
            Some(pointer) if call.ty().is_void() => Self::Free(pointer),
            Some(_) => Self::FreeWithResult,
            None if analyses.allocates(call) => Self::Allocation,
            None if !call.callee().is_some_and(|callee| callee.is_intrinsic()) => Self::Other,
            None if call.is_lifetime_marker() => Self::LifetimeMarker,
            None if is_hint(call) => Self::Hint,
            None if call.calls_intrinsic("llvm.stacksave") => Self::StackSave,
            None if call.calls_intrinsic("llvm.stackrestore") => Self::StackRestore,
            None => Self::Other,
        }
    }
}

impl CallSummary {
    /// `analyses` are those of the call's function.
    pub fn of(analyses: Analyses, call: Instruction) -> Self {
        Self { call, kind: CallKind::of(analyses, call), effects: analyses.call_effects(call) }
    }

    /// The pointer arguments through which the call may read or write.
    pub fn accessed_arguments(&self) -> impl Iterator<Item = PointerArgument> + use<> {
        let call = self.call;
        let arguments = call.operands().into_iter().enumerate();
        arguments
            .filter(|(_, argument)| argument.ty().scalar().address_space().is_some())
            .map(move |(at, pointer)| PointerArgument { pointer, touch: call.argument_touch(at) })
            .filter(|argument| argument.touch.any())
    }

    pub fn allocates_or_frees(&self) -> bool {
        matches!(self.kind, CallKind::Allocation | CallKind::Free(_) | CallKind::FreeWithResult)
    }

    /// For a library function that only ever sets `errno` to one code: a number for that code.
    pub fn single_errno(&self) -> Option<usize> {
        let name = self.call.callee().filter(|_| self.effects.is_library)?.name();
        let is_called = |stem: &&str| matches!(name.strip_prefix(stem), Some("" | "f" | "l"));
        SINGLE_ERRNO.iter().position(|stems| stems.iter().any(is_called))
    }
}
