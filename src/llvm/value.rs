//! Values of any kind.

use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMModuleRef, LLVMUseRef, LLVMValueRef};
use std::ffi::{c_char, c_void};

use super::recent::{ferrite_constant_field, ferrite_gep_flags};
use super::{Function, Instruction, Module, Type, copy_string, list};

unsafe extern "C" {
    fn ferrite_print_operand(value: Value) -> *mut c_char;

    fn ferrite_gep_offset(
        module: LLVMModuleRef,
        gep: LLVMValueRef,
        constant: &mut i64,
        state: *mut c_void,
        index: extern "C" fn(*mut c_void, Value, i64),
    ) -> u32;
    fn ferrite_underlying_object(pointer: Value) -> Value;
    fn ferrite_is_lane_undefined(vector: Value, lane: u32) -> bool;
    fn ferrite_known_lane(vector: Value, lane: u32) -> Value;
    fn ferrite_operand_number(edge: LLVMUseRef) -> u32;
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(pub(super) LLVMValueRef);

/// A `getelementptr`, in bytes: `pointer + constant + Σ index × scale`.
pub struct Offset {
    pub pointer: Value,
    pub constant: i64,
    /// An index that is narrower than `bits` is sign-extended.
    pub indices: Vec<(Value, i64)>,
    /// The width of its arithmetic.
    pub bits: u32,
    pub is_in_bounds: bool,
    /// `nuw`.
    pub never_goes_back: bool,
}

impl Value {
    fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: the `LLVMIsA` functions take any value.
        !unsafe { test(self.0) }.is_null()
    }

    pub(super) fn present(self) -> Option<Self> {
        (!self.0.is_null()).then_some(self)
    }

    pub fn ty(self) -> Type {
        // SAFETY: the handle is valid.
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn as_instruction(self) -> Option<Instruction> {
        self.is(LLVMIsAInstruction).then_some(Instruction(self.0))
    }

    pub fn as_function(self) -> Option<Function> {
        self.is(LLVMIsAFunction).then_some(Function(self.0))
    }

    /// The function whose parameter this is, and its number.
    pub fn as_parameter(self) -> Option<(Function, usize)> {
        // SAFETY: the value is a parameter.
        let function =
            self.is(LLVMIsAArgument).then(|| Function(unsafe { LLVMGetParamParent(self.0) }))?;
        Some((function, function.parameters().iter().position(|&each| each == self)?))
    }

    /// The pointer that this one is computed from by offsets and casts.
    pub fn underlying_object(self) -> Self {
        // SAFETY: LLVM takes any value.
        unsafe { ferrite_underlying_object(self) }
    }

    pub fn is_block(self) -> bool {
        self.is(LLVMIsABasicBlock)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// Whether this is a global variable that is never written.
    pub fn is_constant_memory(self) -> bool {
        // SAFETY: the value is a global variable.
        self.is(LLVMIsAGlobalVariable) && unsafe { LLVMIsGlobalConstant(self.0) } != 0
    }

    /// As an instruction shows it: `ptr %a`, say.
    pub fn as_operand(self) -> String {
        // SAFETY: the shim hands over the string.
        unsafe { super::take_message(ferrite_print_operand(self)) }
    }

    /// An operand without its type, or else the instruction that has no value.
    pub fn label(self) -> String {
        match self.as_instruction().filter(|each| each.ty().is_void()) {
            Some(instruction) => instruction.mnemonic(),
            None => self.as_operand().trim_start_matches(&self.ty().to_string()).trim().into(),
        }
    }

    pub fn is_null(self) -> bool {
        self.is(LLVMIsAConstantPointerNull)
    }

    /// Whether it is a constant `inttoptr`.
    pub fn is_integer_as_pointer(self) -> bool {
        // SAFETY: the first test shows that it is a constant expression.
        self.is(LLVMIsAConstantExpr)
            && unsafe { LLVMGetConstOpcode(self.0) } == llvm_sys::LLVMOpcode::LLVMIntToPtr
    }

    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    /// Whether this is a constant that names no global.
    pub fn is_literal(self) -> bool {
        [
            LLVMIsAConstantInt,
            LLVMIsAConstantFP,
            LLVMIsAConstantPointerNull,
            LLVMIsAConstantAggregateZero,
            LLVMIsAConstantDataSequential,
            LLVMIsAUndefValue,
        ]
        .into_iter()
        .any(|test| self.is(test))
    }

    /// The signed value of an integer constant of at most 64 bits.
    pub fn as_integer(self) -> Option<i64> {
        let fits = self.ty().integer_bits().is_some_and(|bits| bits <= 64);
        // SAFETY: the value is an integer constant that fits.
        (fits && self.is(LLVMIsAConstantInt)).then(|| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// A field of a constant struct or array.
    pub fn constant_field(self, index: u32) -> Option<Self> {
        (self.is_constant() && self.ty().is_aggregate())
            // SAFETY: the value is a constant. LLVM answers null for an index that is out of range.
            .then(|| unsafe { ferrite_constant_field(self, index) }.present())?
    }

    /// The scalar in a lane of a constant vector, a splat or the like.
    pub fn known_lane(self, lane: u32) -> Option<Self> {
        // SAFETY: the value is a vector that has this lane.
        (lane < self.ty().lanes()?).then(|| unsafe { ferrite_known_lane(self, lane) }.present())?
    }

    /// Splits a `getelementptr` instruction or constant.
    pub fn as_offset(self, module: Module) -> Option<Offset> {
        extern "C" fn push(indices: *mut c_void, index: Value, scale: i64) {
            // SAFETY: `indices` is the vector below, which outlives the call.
            unsafe { &mut *indices.cast::<Vec<(Value, i64)>>() }.push((index, scale));
        }
        let is_gep = self.is(LLVMIsAGetElementPtrInst)
            || self.is(LLVMIsAConstantExpr)
                // SAFETY: the value is a constant expression.
                && unsafe { LLVMGetConstOpcode(self.0) } == llvm_sys::LLVMOpcode::LLVMGetElementPtr;
        if !is_gep || self.ty().address_space().is_none() {
            return None;
        }
        let (mut constant, mut indices) = (0, Vec::new());
        // SAFETY: the value is a GEP, whose first operand is its pointer.
        unsafe {
            let bits = ferrite_gep_offset(
                module.0,
                self.0,
                &mut constant,
                (&raw mut indices).cast(),
                push,
            );
            let flags = ferrite_gep_flags(self);
            (bits > 0).then(|| Offset {
                pointer: Self(LLVMGetOperand(self.0, 0)),
                constant,
                indices,
                bits,
                is_in_bounds: flags & llvm_sys::LLVMGEPFlagInBounds != 0,
                never_goes_back: flags & llvm_sys::LLVMGEPFlagNUW != 0,
            })
        }
    }

    /// The operand of a constant `addrspacecast`.
    pub fn cast_constant(self) -> Option<Self> {
        let is_cast = self.is(LLVMIsAConstantExpr)
            // SAFETY: the value is a constant expression.
            && unsafe { LLVMGetConstOpcode(self.0) } == llvm_sys::LLVMOpcode::LLVMAddrSpaceCast;
        // SAFETY: a cast has an operand.
        is_cast.then(|| Self(unsafe { LLVMGetOperand(self.0, 0) }))
    }

    /// The value's name in the IR, which may be empty.
    pub fn name(self) -> String {
        let mut size = 0;
        // SAFETY: LLVM returns a string and its size.
        unsafe { copy_string(LLVMGetValueName2(self.0, &mut size), size) }
    }

    /// Whether the insertions and shuffles that make a vector leave one of its lanes undefined.
    pub fn is_lane_undefined(self, lane: u32) -> bool {
        assert!(self.ty().lanes().is_some_and(|lanes| lane < lanes));
        // SAFETY: just checked.
        unsafe { ferrite_is_lane_undefined(self, lane) }
    }

    /// The instructions that use this value, once for each use.
    pub fn users(self) -> Vec<Instruction> {
        self.uses().into_iter().map(|(user, _)| user).collect()
    }

    /// The same, each with the number of its operand.
    pub fn uses(self) -> Vec<(Instruction, usize)> {
        assert!(!self.is_literal(), "literals have no list of uses");
        // SAFETY: the value has a list of uses, and nothing changes it during the walk.
        unsafe {
            list(LLVMGetFirstUse(self.0), |edge| LLVMGetNextUse(edge))
                .filter_map(|edge| {
                    Some((
                        Self(LLVMGetUser(edge)).as_instruction()?,
                        ferrite_operand_number(edge) as usize,
                    ))
                })
                // A snapshot is in no module, and uses the globals that its function does.
                .filter(|(user, _)| {
                    !self.is_constant() || !user.block().function().module().0.is_null()
                })
                .collect()
        }
    }

    /// The constant expressions, aggregates and globals that use this value.
    pub fn constant_users(self) -> Vec<Self> {
        if !self.is_constant() {
            return Vec::new();
        }
        assert!(!self.is_literal(), "literals have no list of uses");
        // SAFETY: the value has a list of uses, and nothing changes it during the walk.
        unsafe {
            list(LLVMGetFirstUse(self.0), |edge| LLVMGetNextUse(edge))
                .map(|edge| Self(LLVMGetUser(edge)))
                .filter(|user| user.is_constant())
                .collect()
        }
    }

    pub fn replace_all_uses_with(self, other: Self) {
        assert_eq!(self.ty(), other.ty());
        // SAFETY: the types are equal.
        unsafe { LLVMReplaceAllUsesWith(self.0, other.0) }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        // SAFETY: LLVM hands over the string.
        f.write_str(&unsafe { super::take_message(LLVMPrintValueToString(self.0)) })
    }
}
