//! Instructions. Nothing here panics on metadata or token operands, which real IR has.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMAtomicOrdering, LLVMIntPredicate, LLVMOpcode};

use super::recent::*;
use super::{Block, Function, Type, Value};

unsafe extern "C" {
    fn ferrite_intrinsic_name(id: u32, length: &mut usize) -> *const u8;
    fn ferrite_is_speculatable(instruction: Instruction) -> bool;
    fn ferrite_is_inexact(instruction: Instruction) -> bool;
    fn ferrite_is_pure(instruction: Instruction) -> bool;
    fn ferrite_block_length(instruction: Instruction) -> Value;
    fn ferrite_is_lanewise_intrinsic(instruction: Instruction) -> bool;
    fn ferrite_operand_stays_scalar(instruction: Instruction, index: u32) -> bool;
    fn ferrite_drop_undefined_behaviour(instruction: Instruction);
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Instruction(pub(super) LLVMValueRef);

macro_rules! opcodes {
    ($($ours:ident = $theirs:ident),* $(,)?) => {
        /// The opcodes that some pass tells apart.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Opcode { $($ours,)* Other }

        impl From<LLVMOpcode> for Opcode {
            fn from(opcode: LLVMOpcode) -> Self {
                match opcode { $(LLVMOpcode::$theirs => Self::$ours,)* _ => Self::Other }
            }
        }
    };
}

opcodes! {
    Br = LLVMBr, Switch = LLVMSwitch, Invoke = LLVMInvoke, Call = LLVMCall, Phi = LLVMPHI,
    Load = LLVMLoad, Store = LLVMStore, Alloca = LLVMAlloca, GetElementPtr = LLVMGetElementPtr,
    AtomicRmw = LLVMAtomicRMW, CmpXchg = LLVMAtomicCmpXchg, Fence = LLVMFence,
    Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul,
    UDiv = LLVMUDiv, SDiv = LLVMSDiv, URem = LLVMURem, SRem = LLVMSRem,
    Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr, And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor,
    FNeg = LLVMFNeg, FAdd = LLVMFAdd, FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv, FRem = LLVMFRem,
    Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, FpTrunc = LLVMFPTrunc, FpExt = LLVMFPExt,
    FpToUi = LLVMFPToUI, FpToSi = LLVMFPToSI, UiToFp = LLVMUIToFP, SiToFp = LLVMSIToFP,
    BitCast = LLVMBitCast, ICmp = LLVMICmp, FCmp = LLVMFCmp, Select = LLVMSelect,
    Freeze = LLVMFreeze, LandingPad = LLVMLandingPad, CatchPad = LLVMCatchPad, CleanupPad = LLVMCleanupPad,
    Unreachable = LLVMUnreachable,
    Return = LLVMRet, Resume = LLVMResume, AddrSpaceCast = LLVMAddrSpaceCast, PtrToInt = LLVMPtrToInt, ExtractElement = LLVMExtractElement,
    IntToPtr = LLVMIntToPtr,
}

/// An integer comparison. A `greater` one is reported as a `less` one with its operands swapped.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Predicate {
    Equal,
    NotEqual,
    Less { signed: bool, or_equal: bool },
}

impl From<Instruction> for Value {
    fn from(instruction: Instruction) -> Self {
        Self(instruction.0)
    }
}

impl Instruction {
    pub fn value(self) -> Value {
        self.into()
    }

    pub fn ty(self) -> Type {
        self.value().ty()
    }

    pub fn opcode(self) -> Opcode {
        // SAFETY: the handle is an instruction.
        unsafe { LLVMGetInstructionOpcode(self.0) }.into()
    }

    pub fn block(self) -> Block {
        // SAFETY: the handle is an instruction.
        Block(unsafe { LLVMGetInstructionParent(self.0) })
    }

    /// The next one in its block.
    pub fn next(self) -> Option<Self> {
        // SAFETY: the handle is an instruction.
        Some(Self(unsafe { LLVMGetNextInstruction(self.0) })).filter(|next| !next.0.is_null())
    }

    pub fn previous(self) -> Option<Self> {
        // SAFETY: the handle is an instruction.
        Some(Self(unsafe { LLVMGetPreviousInstruction(self.0) })).filter(|last| !last.0.is_null())
    }

    /// The operands, or the arguments of a call.
    pub fn operands(self) -> Vec<Value> {
        // SAFETY: arguments are counted on calls alone, and come first among the operands.
        unsafe {
            let count = match self.opcode() {
                Opcode::Call | Opcode::Invoke => LLVMGetNumArgOperands(self.0),
                _ => LLVMGetNumOperands(self.0) as u32,
            };
            (0..count).map(|index| Value(LLVMGetOperand(self.0, index))).collect()
        }
    }

    pub fn operand(self, index: usize) -> Value {
        self.operands()[index]
    }

    /// The function that a direct call names.
    pub fn callee(self) -> Option<Function> {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke)
            // SAFETY: the instruction is a call.
            .then(|| Value(unsafe { LLVMGetCalledValue(self.0) }).as_function())?
    }

    /// Whether this calls the intrinsic, in any overload: `llvm.smax`, say.
    pub fn calls_intrinsic(self, name: &str) -> bool {
        name.strip_prefix("llvm.").is_some_and(|rest| self.calls_intrinsic_named(rest))
    }

    /// The same, without `llvm.` in the name.
    pub fn calls_intrinsic_named(self, name: &str) -> bool {
        // SAFETY: the callee is a function. LLVM's table of names is static.
        self.callee().is_some_and(|callee| unsafe {
            let (id, mut length) = (LLVMGetIntrinsicID(callee.0), 0);
            id != 0 && {
                let own = ferrite_intrinsic_name(id, &mut length);
                std::slice::from_raw_parts(own, length).get("llvm.".len()..)
                    == Some(name.as_bytes())
            }
        })
    }

    pub fn is_multiply_add(self) -> bool {
        self.calls_intrinsic("llvm.fmuladd") || self.calls_intrinsic("llvm.fma")
    }

    /// A phi's values with the blocks that they come from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        assert_eq!(self.opcode(), Opcode::Phi);
        // SAFETY: the instruction is a phi, and the indices are in range.
        unsafe {
            (0..LLVMCountIncoming(self.0))
                .map(|index| {
                    let value = Value(LLVMGetIncomingValue(self.0, index));
                    (value, Block(LLVMGetIncomingBlock(self.0, index)))
                })
                .collect()
        }
    }

    pub fn incoming_from(self, block: Block) -> Option<Value> {
        self.incoming().into_iter().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    pub fn add_incoming(self, mut value: Value, mut block: Block) {
        assert!(self.opcode() == Opcode::Phi && value.ty() == self.ty());
        // SAFETY: the instruction is a phi of the value's type.
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1) }
    }

    /// The condition of a conditional branch.
    pub fn branch_condition(self) -> Option<Value> {
        // SAFETY: each call is made on the kind of branch that it needs.
        unsafe {
            (self.opcode() == Opcode::Br && LLVMIsConditional(self.0) != 0)
                .then(|| Value(LLVMGetCondition(self.0)))
        }
    }

    pub fn set_condition(self, test: Value) {
        assert_eq!(self.branch_condition().map(Value::ty), Some(test.ty()));
        // SAFETY: just checked.
        unsafe { LLVMSetCondition(self.0, test.0) }
    }

    /// The index of an `extractvalue` that has one.
    pub fn extracted_field(self) -> Option<u32> {
        // SAFETY: the indices are read only from an `extractvalue`, after their count.
        unsafe {
            (!LLVMIsAExtractValueInst(self.0).is_null() && LLVMGetNumIndices(self.0) == 1)
                .then(|| *LLVMGetIndices(self.0))
        }
    }

    /// The index of an `insertvalue` that has one.
    pub fn inserted_field(self) -> Option<u32> {
        // SAFETY: the indices are read only from an `insertvalue`, after their count.
        unsafe {
            (!LLVMIsAInsertValueInst(self.0).is_null() && LLVMGetNumIndices(self.0) == 1)
                .then(|| *LLVMGetIndices(self.0))
        }
    }

    /// The constants of a `switch`, each with its target. The default is the first successor.
    pub fn cases(self) -> Vec<(Value, Block)> {
        assert_eq!(self.opcode(), Opcode::Switch);
        let targets = (0..).zip(self.block().successors()).skip(1);
        // SAFETY: each successor of a `switch` but the first has a constant.
        targets.map(|(index, to)| (unsafe { ferrite_case_value(self, index) }, to)).collect()
    }

    /// An integer comparison, as `left predicate right`.
    pub fn comparison(self) -> Option<(Value, Predicate, Value)> {
        use LLVMIntPredicate::*;
        if self.opcode() != Opcode::ICmp {
            return None;
        }
        let (a, b) = (self.operand(0), self.operand(1));
        let less = |signed, or_equal| Predicate::Less { signed, or_equal };
        // SAFETY: the instruction is an integer comparison.
        Some(match unsafe { LLVMGetICmpPredicate(self.0) } {
            LLVMIntEQ => (a, Predicate::Equal, b),
            LLVMIntNE => (a, Predicate::NotEqual, b),
            LLVMIntULT => (a, less(false, false), b),
            LLVMIntULE => (a, less(false, true), b),
            LLVMIntSLT => (a, less(true, false), b),
            LLVMIntSLE => (a, less(true, true), b),
            LLVMIntUGT => (b, less(false, false), a),
            LLVMIntUGE => (b, less(false, true), a),
            LLVMIntSGT => (b, less(true, false), a),
            LLVMIntSGE => (b, less(true, true), a),
        })
    }

    /// The value that a comparison tests for being a NaN.
    pub fn nan_tested(self) -> Option<Value> {
        // SAFETY: each call is made on the kind of value that it needs.
        unsafe {
            let is_unordered = self.opcode() == Opcode::FCmp
                && LLVMGetFCmpPredicate(self.0) == llvm_sys::LLVMRealPredicate::LLVMRealUNO;
            is_unordered.then(|| self.operand(0)).filter(|&tested| {
                let other = self.operand(1);
                other == tested || LLVMIsNull(other.0) != 0
            })
        }
    }

    pub fn has_no_signed_wrap(self) -> bool {
        use Opcode::*;
        // SAFETY: these opcodes have the flag.
        matches!(self.opcode(), Add | Sub | Mul | Shl | Trunc)
            && unsafe { ferrite_has_no_signed_wrap(self) }
    }

    /// Whether this is an `or` of operands with no common bits, and so an addition.
    pub fn is_disjoint_or(self) -> bool {
        // SAFETY: `or` has the flag.
        self.opcode() == Opcode::Or && unsafe { ferrite_is_disjoint(self) }
    }

    /// Whether this is a `zext` that promises an operand which is not negative.
    pub fn extends_non_negative(self) -> bool {
        // SAFETY: `zext` has the flag.
        self.opcode() == Opcode::ZExt && unsafe { ferrite_is_non_negative(self) }
    }

    pub fn allows_reassociation(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_allows_reassociation(self) }
    }

    /// Whether a fast-math flag lets two copies of it give different results.
    pub fn is_inexact(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_is_inexact(self) }
    }

    /// The address and the type of what a load reads or a store writes.
    pub fn accessed(self) -> Option<(Value, Type)> {
        match self.opcode() {
            Opcode::Load => Some((self.operand(0), self.ty())),
            Opcode::Store => Some((self.operand(1), self.operand(0).ty())),
            _ => None,
        }
    }

    pub fn is_volatile_or_atomic(self) -> bool {
        match self.opcode() {
            // SAFETY: loads and stores have both properties.
            Opcode::Load | Opcode::Store => unsafe {
                LLVMGetVolatile(self.0) != 0
                    || LLVMGetOrdering(self.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            },
            opcode => matches!(opcode, Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Fence),
        }
    }

    /// Whether this is an atomic access that orders no other.
    pub fn is_relaxed_atomic(self) -> bool {
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: each call is made on a kind of instruction that has the property.
        unsafe {
            match self.opcode() {
                Opcode::Load | Opcode::Store | Opcode::AtomicRmw => {
                    LLVMGetOrdering(self.0) == relaxed
                }
                Opcode::CmpXchg => LLVMGetCmpXchgSuccessOrdering(self.0) == relaxed,
                _ => false,
            }
        }
    }

    /// `olt`, say, if this compares floating-point numbers.
    pub fn float_predicate(self) -> Option<String> {
        // SAFETY: the instruction is such a comparison.
        let predicate =
            (self.opcode() == Opcode::FCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.0) })?;
        Some(format!("{predicate:?}").trim_start_matches("LLVMReal").to_lowercase())
    }

    pub fn is_lifetime_marker(self) -> bool {
        self.calls_intrinsic("llvm.lifetime.start") || self.calls_intrinsic("llvm.lifetime.end")
    }

    /// The slot of a lifetime marker.
    pub fn marked_slot(self) -> Value {
        assert!(self.is_lifetime_marker());
        *self.operands().last().expect("a marker has a slot")
    }

    /// The length of a `memset`, `memcpy` or `memmove` that is not volatile.
    pub fn block_length(self) -> Option<Value> {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_block_length(self) }.present()
    }

    /// The alignment of a load or a store.
    pub fn alignment(self) -> u32 {
        assert!(self.accessed().is_some());
        // SAFETY: just checked.
        unsafe { LLVMGetAlignment(self.0) }
    }

    /// Whether the instruction can run anywhere that its operands are available.
    pub fn is_speculatable(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_is_speculatable(self) }
    }

    /// Whether the instruction always returns, touches no memory, and may be copied.
    pub fn is_pure(self) -> bool {
        // SAFETY: the handle is an instruction.
        self.is_complex_arithmetic() || unsafe { ferrite_is_pure(self) }
    }

    /// Whether this calls the compiler's own helper for a complex product or quotient. clang declares
    /// those without attributes. They return their result in registers, and touch no memory.
    pub fn is_complex_arithmetic(self) -> bool {
        let is_helper = |callee: Function| {
            callee.is_declaration()
                && matches!(&callee.name()[..], "__mulsc3" | "__muldc3" | "__divsc3" | "__divdc3")
        };
        self.opcode() == Opcode::Call
            && !self.ty().is_void()
            && self.callee().is_some_and(is_helper)
    }

    pub fn is_lanewise_intrinsic(self) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_is_lanewise_intrinsic(self) }
    }

    /// Whether an operand stays scalar in the vector form of this instruction.
    pub fn operand_stays_scalar(self, index: usize) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_operand_stays_scalar(self, index as u32) }
    }

    /// Drops the attributes that would make a speculated copy undefined.
    pub fn drop_undefined_behaviour(self) {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_drop_undefined_behaviour(self) }
    }

    /// Deletes an instruction that nothing uses. The handle must not be used again.
    pub fn erase(self) {
        assert!(self.value().users().is_empty());
        // SAFETY: just checked.
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// The opcode as LLVM spells it, or the callee's name.
    pub fn mnemonic(self) -> String {
        match self.callee() {
            Some(callee) => callee.name(),
            // SAFETY: the handle is an instruction.
            None => format!("{:?}", unsafe { LLVMGetInstructionOpcode(self.0) })
                .trim_start_matches("LLVM")
                .to_lowercase(),
        }
    }
}
