//! What attributes say about a call.

use super::{Analyses, Function, Instruction, Opcode, Value};

unsafe extern "C" {
    fn ferrite_call_effects(of: Analyses, call: Instruction, out: &mut CallEffects);
    fn ferrite_argument_touch(call: Instruction, index: u32) -> Touch;
    fn ferrite_argument_alignment(call: Instruction, index: u32) -> u32;
    fn ferrite_argument_captured(call: Instruction, index: u32) -> bool;
    fn ferrite_argument_copied(call: Instruction, index: u32) -> bool;
    fn ferrite_parameter_captured(parameter: Value) -> bool;
    fn ferrite_parameter_written(parameter: Value) -> bool;
    fn ferrite_freed_pointer(of: Analyses, call: Instruction) -> Value;
    fn ferrite_allocates(of: Analyses, call: Instruction) -> bool;
    fn ferrite_allocsize_arguments(call: Instruction, positions: &mut [u32; 2]) -> u32;
    fn ferrite_has_vector_variant(of: Analyses, call: Instruction) -> bool;
    fn ferrite_allows_approximation(instruction: Instruction) -> bool;
    fn ferrite_has_final_body(function: Function) -> bool;
    fn ferrite_returns_twice(call: Instruction) -> bool;
    fn ferrite_returns_unaliased(call: Instruction) -> bool;
    fn ferrite_sees_all_exceptions(call: Instruction) -> bool;
    fn ferrite_is_copyable_call(call: Instruction) -> bool;
}

/// What may be done to some memory.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Touch(u8);

impl Touch {
    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn reads(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn writes(self) -> bool {
        self.0 & 2 != 0
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CallEffects {
    /// On what the pointer arguments reach.
    pub arguments: Touch,
    /// On state that the module cannot address.
    pub hidden: Touch,
    pub others: Touch,
    pub errno: Touch,
    pub always_returns: bool,
    pub may_unwind: bool,
    pub may_synchronize: bool,
    /// Whether it is an intrinsic, or a function of the C or C++ library.
    pub is_library: bool,
    /// Not assembly, volatile or `musttail`, and not returning twice.
    pub is_plain: bool,
}

impl Instruction {
    pub fn is_call(self) -> bool {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke)
    }

    fn argument_number(self, index: usize) -> u32 {
        assert!(self.is_call() && index < self.operands().len());
        index as u32
    }

    pub fn argument_touch(self, index: usize) -> Touch {
        // SAFETY: the call has this argument.
        unsafe { ferrite_argument_touch(self, self.argument_number(index)) }
    }

    /// What the call promises of a pointer argument, or else 1.
    pub fn argument_alignment(self, index: usize) -> u32 {
        // SAFETY: the call has this argument.
        unsafe { ferrite_argument_alignment(self, self.argument_number(index)) }
    }

    pub fn writes_through(self, argument: usize) -> bool {
        self.argument_touch(argument).writes()
    }

    /// The arguments that a call's `allocsize` attribute names, if it has one.
    pub fn allocsize_arguments(self) -> Option<Vec<Value>> {
        assert!(self.is_call());
        let (mut positions, arguments) = ([0; 2], self.operands());
        // SAFETY: just checked.
        let count = unsafe { ferrite_allocsize_arguments(self, &mut positions) } as usize;
        let named = positions[..count].iter().map(|&at| arguments.get(at as usize).copied());
        (count > 0).then(|| named.collect())?
    }

    /// Whether this calls `setjmp` or the like.
    pub fn returns_twice(self) -> bool {
        // SAFETY: the instruction is a call.
        self.is_call() && unsafe { ferrite_returns_twice(self) }
    }

    /// Whether this is a call whose result is `noalias`.
    pub fn returns_unaliased(self) -> bool {
        // SAFETY: the instruction is a call.
        self.is_call() && unsafe { ferrite_returns_unaliased(self) }
    }

    /// Whether this is a call whose exceptions all come to a landing pad, whatever their type.
    pub fn sees_all_exceptions(self) -> bool {
        // SAFETY: the instruction is a call.
        self.is_call() && unsafe { ferrite_sees_all_exceptions(self) }
    }

    /// Whether this is a call that another function may make as well.
    pub fn is_copyable_call(self) -> bool {
        // SAFETY: the instruction is a call.
        self.opcode() == Opcode::Call && unsafe { ferrite_is_copyable_call(self) }
    }

    /// Whether it has the `afn` flag.
    pub fn allows_approximation(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_allows_approximation(self) }
    }

    pub fn may_capture_argument(self, index: usize) -> bool {
        // SAFETY: the call has this argument.
        unsafe { ferrite_argument_captured(self, self.argument_number(index)) }
    }

    /// Whether the callee gets a copy of what the argument points to, as with `byval`.
    pub fn copies_argument(self, index: usize) -> bool {
        // SAFETY: the call has this argument.
        unsafe { ferrite_argument_copied(self, self.argument_number(index)) }
    }
}

impl Function {
    pub fn is_intrinsic(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { llvm_sys::core::LLVMGetIntrinsicID(self.0) != 0 }
    }
    /// Whether a call is sure to run this body, or one from the same source.
    pub fn has_final_body(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { ferrite_has_final_body(self) }
    }

    /// For a pointer parameter: `None` if it may be captured, else whether it may be written through.
    pub fn writes_uncaptured(self, parameter: usize) -> Option<bool> {
        let parameter = *self.parameters().get(parameter)?;
        parameter.ty().address_space()?;
        // SAFETY: the value is a pointer parameter.
        unsafe {
            (!ferrite_parameter_captured(parameter)).then(|| ferrite_parameter_written(parameter))
        }
    }
}

impl Analyses {
    pub fn call_effects(self, call: Instruction) -> CallEffects {
        assert!(call.is_call());
        let mut effects = CallEffects::default();
        // SAFETY: just checked.
        unsafe { ferrite_call_effects(self, call, &mut effects) };
        effects
    }

    /// Whether the vectorizer may call another function in its place, as under `-fveclib`.
    pub fn has_vector_variant(self, call: Instruction) -> bool {
        assert!(call.is_call());
        // SAFETY: just checked.
        unsafe { ferrite_has_vector_variant(self, call) }
    }

    pub fn freed_pointer(self, call: Instruction) -> Option<Value> {
        assert!(call.is_call());
        // SAFETY: just checked.
        unsafe { ferrite_freed_pointer(self, call) }.present()
    }

    /// Whether this is a call that gives new memory, and leaves old memory alone.
    pub fn allocates(self, instruction: Instruction) -> bool {
        // SAFETY: the instruction is a call.
        instruction.is_call() && unsafe { ferrite_allocates(self, instruction) }
    }
}
