//! Creates instructions, through inkwell where it has them.
//!
//! inkwell's typed values check each operand, so a wrong one is a panic and not broken IR.

mod calls;
mod casts;
mod memory;

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, BasicValueEnum, InstructionOpcode, IntValue, PointerValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use llvm_sys::prelude::{LLVMBuilderRef, LLVMMetadataRef};

use super::{Block, Instruction, Module, Place, Type, Value};

unsafe extern "C" {
    fn ferrite_copy_instruction(
        builder: LLVMBuilderRef,
        original: Instruction,
        result: Type,
        operands: *const Value,
        count: usize,
    ) -> Value;
}

/// An operation on two integers, or on two vectors of them.
#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    SignedDiv,
    SignedRem,
    UnsignedDiv,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    And,
    Or,
    Xor,
    FloatAdd,
}

/// An entry of a loop's `llvm.loop` metadata, with its number if it takes one.
pub type LoopProperty = (&'static str, Option<i64>);

pub const VECTORIZED: LoopProperty = ("llvm.loop.isvectorized", Some(1));
pub const NOT_UNROLLED: LoopProperty = ("llvm.loop.unroll.disable", None);

pub struct Builder {
    inner: inkwell::builder::Builder<'static>,
    pub module: Module,
}

fn basic(value: Value) -> BasicValueEnum<'static> {
    // SAFETY: the handle is valid, and inkwell checks its kind.
    unsafe { BasicValueEnum::new(value.0) }
}

fn basic_type(ty: Type) -> BasicTypeEnum<'static> {
    // SAFETY: the handle is valid, and inkwell checks its kind.
    unsafe { BasicTypeEnum::new(ty.0) }
}

fn integer(value: Value) -> IntValue<'static> {
    basic(value).into_int_value()
}

fn pointer(value: Value) -> PointerValue<'static> {
    basic(value).into_pointer_value()
}

fn block(block: Block) -> BasicBlock<'static> {
    // SAFETY: the handle is valid.
    unsafe { BasicBlock::new(block.0) }.expect("a block")
}

fn built<V: AsValueRef>(result: Result<V, inkwell::builder::BuilderError>) -> Value {
    Value(result.expect("the builder is placed and its operands fit").as_value_ref())
}

impl Builder {
    pub fn at_end_of(target: Block) -> Self {
        let module = target.function().module();
        // SAFETY: inkwell takes over the new builder, and disposes of it alone.
        let inner =
            unsafe { inkwell::builder::Builder::new(LLVMCreateBuilderInContext(module.context())) };
        let builder = Self { inner, module };
        builder.move_to(target);
        builder
    }

    /// What it creates gets the instruction's place in the source.
    pub fn before(instruction: Instruction) -> Self {
        let builder = Self::at_end_of(instruction.block());
        builder.move_before(instruction);
        builder
    }

    pub(super) fn raw(&self) -> LLVMBuilderRef {
        self.inner.as_mut_ptr()
    }

    pub fn move_to(&self, target: Block) {
        self.inner.position_at_end(block(target));
    }

    pub fn move_before(&self, instruction: Instruction) {
        // SAFETY: the handle is an instruction.
        unsafe { LLVMPositionBuilderBefore(self.raw(), instruction.0) }
    }

    pub fn block(&self) -> Block {
        Block(self.inner.get_insert_block().expect("the builder is placed").as_mut_ptr())
    }

    pub fn new_block(&self, name: &str) -> Block {
        self.block().function().append_block(name)
    }

    /// Gives what follows a source location from the same function.
    pub fn locate_at(&self, place: Place) {
        // SAFETY: a null location is allowed, and means none.
        unsafe { LLVMSetCurrentDebugLocation2(self.raw(), place.location) }
    }

    /// A 64-bit integer constant.
    pub fn index(&self, value: i64) -> Value {
        self.module.integer_type(64).constant(value)
    }

    pub fn boolean(&self, value: bool) -> Value {
        self.module.integer_type(1).constant(value.into())
    }

    /// Wraps on overflow.
    pub fn arithmetic(&self, operation: Arithmetic, a: Value, b: Value) -> Value {
        assert_eq!(a.ty(), b.ty());
        let opcode = match operation {
            Arithmetic::Add => InstructionOpcode::Add,
            Arithmetic::Sub => InstructionOpcode::Sub,
            Arithmetic::Mul => InstructionOpcode::Mul,
            Arithmetic::SignedDiv => InstructionOpcode::SDiv,
            Arithmetic::UnsignedDiv => InstructionOpcode::UDiv,
            Arithmetic::SignedRem => InstructionOpcode::SRem,
            Arithmetic::ShiftLeft => InstructionOpcode::Shl,
            Arithmetic::ShiftRight => InstructionOpcode::LShr,
            Arithmetic::SignedShiftRight => InstructionOpcode::AShr,
            Arithmetic::And => InstructionOpcode::And,
            Arithmetic::Or => InstructionOpcode::Or,
            Arithmetic::Xor => InstructionOpcode::Xor,
            Arithmetic::FloatAdd => InstructionOpcode::FAdd,
        };
        built(self.inner.build_binop(opcode, basic(a), basic(b), ""))
    }

    /// An addition that the caller knows not to overflow.
    pub fn add_exact(&self, a: Value, b: Value) -> Value {
        built(self.inner.build_int_nsw_add(integer(a), integer(b), ""))
    }

    /// Flips the sign of a floating-point number, or of each in a vector.
    pub fn negate(&self, value: Value) -> Value {
        assert!(value.ty().scalar().is_floating_point());
        // SAFETY: just checked.
        Value(unsafe { LLVMBuildFNeg(self.raw(), value.0, c"".as_ptr()) })
    }

    /// `a * b + c` in floating point, rounded twice.
    pub fn multiply_then_add(&self, a: Value, b: Value, c: Value) -> Value {
        assert!(a.ty().scalar().is_floating_point() && a.ty() == b.ty() && a.ty() == c.ty());
        let name = c"".as_ptr();
        // SAFETY: just checked.
        Value(unsafe {
            LLVMBuildFAdd(self.raw(), LLVMBuildFMul(self.raw(), a.0, b.0, name), c.0, name)
        })
    }

    pub fn not(&self, condition: Value) -> Value {
        assert!(condition.ty().scalar().integer_bits().is_some());
        // SAFETY: just checked.
        Value(unsafe { LLVMBuildNot(self.raw(), condition.0, c"".as_ptr()) })
    }

    fn compare(&self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        assert_eq!(a.ty(), b.ty());
        match (basic(a), basic(b)) {
            (BasicValueEnum::VectorValue(a), BasicValueEnum::VectorValue(b)) => {
                built(self.inner.build_int_compare(predicate, a, b, ""))
            }
            (BasicValueEnum::PointerValue(a), BasicValueEnum::PointerValue(b)) => {
                built(self.inner.build_int_compare(predicate, a, b, ""))
            }
            _ => built(self.inner.build_int_compare(predicate, integer(a), integer(b), "")),
        }
    }

    pub fn equal(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::EQ, a, b)
    }

    /// The lanes of a vector that are a NaN. The test is quiet on every target.
    pub fn is_nan(&self, vector: Value) -> Value {
        let vector = basic(vector).into_vector_value();
        built(self.inner.build_float_compare(inkwell::FloatPredicate::UNE, vector, vector, ""))
    }

    /// Whether one of two scalars is a NaN.
    pub fn are_unordered(&self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|each| basic(each).into_float_value());
        built(self.inner.build_float_compare(inkwell::FloatPredicate::UNO, a, b, ""))
    }

    pub fn is_negative(&self, vector: Value) -> Value {
        let [a, b] = [vector, vector.ty().zero()].map(|each| basic(each).into_vector_value());
        built(self.inner.build_float_compare(inkwell::FloatPredicate::OLT, a, b, ""))
    }

    /// Whether any lane of some vectors is a NaN.
    pub fn has_nan(&self, vectors: &[Value]) -> Value {
        let test = |&vector: &Value| self.is_nan(vector);
        let any = vectors.iter().map(test).reduce(|a, b| self.arithmetic(Arithmetic::Or, a, b));
        self.any(any.expect("a vector"))
    }

    /// Whether any lane of a mask is set.
    pub fn any(&self, mask: Value) -> Value {
        self.intrinsic("llvm.vector.reduce.or", self.module.integer_type(1), &[mask])
    }

    pub fn is_null(&self, pointer: Value) -> Value {
        self.equal(pointer, pointer.ty().zero())
    }

    /// Signed `a <= b`.
    pub fn at_most(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::SLE, a, b)
    }

    /// Unsigned `a < b`.
    pub fn below(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::ULT, a, b)
    }

    pub fn select(&self, condition: Value, a: Value, b: Value) -> Value {
        assert_eq!(a.ty(), b.ty());
        built(match basic(condition) {
            BasicValueEnum::VectorValue(mask) => {
                self.inner.build_select(mask, basic(a), basic(b), "")
            }
            _ => self.inner.build_select(integer(condition), basic(a), basic(b), ""),
        })
    }

    /// The same pointer in another address space.
    pub fn cast_pointer(&self, value: Value, to: Type) -> Value {
        built(self.inner.build_pointer_cast(pointer(value), basic_type(to).into_pointer_type(), ""))
    }

    pub fn freeze(&self, value: Value) -> Value {
        // SAFETY: `freeze` takes any first-class value, which `basic` checks.
        Value(unsafe { LLVMBuildFreeze(self.raw(), basic(value).as_value_ref(), c"".as_ptr()) })
    }

    pub fn lane(&self, vector: Value, lane: u32) -> Value {
        self.element(vector, self.index(lane.into()))
    }

    pub fn element(&self, vector: Value, lane: Value) -> Value {
        built(self.inner.build_extract_element(
            basic(vector).into_vector_value(),
            integer(lane),
            "",
        ))
    }

    pub fn vector(&self, elements: &[Value]) -> Value {
        let empty = elements[0].ty().vector(elements.len() as u32).poison();
        (0..)
            .zip(elements)
            .fold(empty, |vector, (lane, &element)| self.insert(vector, element, lane))
    }

    pub fn insert(&self, vector: Value, element: Value, lane: i64) -> Value {
        let (vector, lane) = (basic(vector).into_vector_value(), integer(self.index(lane)));
        built(self.inner.build_insert_element(vector, basic(element), lane, ""))
    }

    pub fn splat(&self, element: Value, lanes: u32) -> Value {
        let empty = element.ty().vector(lanes).poison();
        self.shuffle(self.insert(empty, element, 0), empty, &vec![0; lanes as usize])
    }

    /// Picks lanes by their numbers, with those of `b` after those of `a`.
    pub fn shuffle(&self, a: Value, b: Value, lanes: &[i64]) -> Value {
        let numbers: Vec<Value> =
            lanes.iter().map(|&lane| self.module.integer_type(32).constant(lane)).collect();
        let [a, b, mask] =
            [a, b, self.vector(&numbers)].map(|each| basic(each).into_vector_value());
        built(self.inner.build_shuffle_vector(a, b, mask, ""))
    }

    pub fn field(&self, aggregate: Value, index: usize) -> Value {
        built(self.inner.build_extract_value(
            basic(aggregate).into_struct_value(),
            index as u32,
            "",
        ))
    }

    pub fn with_field(&self, aggregate: Value, index: usize, value: Value) -> Value {
        let aggregate = basic(aggregate).into_struct_value();
        built(self.inner.build_insert_value(aggregate, basic(value), index as u32, ""))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Instruction {
        let phi = Instruction(built(self.inner.build_phi(basic_type(ty), "")).0);
        for &(value, from) in incoming {
            phi.add_incoming(value, from);
        }
        phi
    }

    pub fn jump(&self, target: Block) -> Instruction {
        Instruction(built(self.inner.build_unconditional_branch(block(target))).0)
    }

    pub fn branch(&self, condition: Value, yes: Block, no: Block) -> Instruction {
        let branch = self.inner.build_conditional_branch(integer(condition), block(yes), block(no));
        Instruction(built(branch).0)
    }

    /// Says how often a conditional branch takes each edge.
    pub fn weigh(&self, branch: Instruction, weights: [i64; 2]) {
        let (context, name) = (self.module.context(), "branch_weights");
        // SAFETY: all nodes belong to one context, and each name comes with its length.
        unsafe {
            let [first, second] = weights
                .map(|weight| LLVMValueAsMetadata(self.module.integer_type(32).constant(weight).0));
            let mut parts =
                [LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len()), first, second];
            let weights = LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len());
            LLVMSetMetadata(
                branch.0,
                LLVMGetMDKindIDInContext(context, c"prof".as_ptr(), 4),
                LLVMMetadataAsValue(context, weights),
            );
        }
    }

    pub fn unreachable(&self) {
        built(self.inner.build_unreachable());
    }

    /// Keeps LLVM from doing a block's operations where the block does not run.
    pub fn side_effect(&self) {
        let effect = self.intrinsic("llvm.sideeffect", self.module.void_type(), &[]);
        // LLVM would hoist those of two arms as one.
        effect.as_instruction().expect("it is a call").add_call_attribute("nomerge");
    }

    /// Ends the block.
    pub fn trap(&self) {
        self.intrinsic("llvm.trap", self.module.void_type(), &[]);
        self.unreachable();
    }

    pub fn return_nothing(&self) {
        built(self.inner.build_return(None));
    }

    pub fn return_value(&self, value: Value) {
        built(self.inner.build_return(Some(&basic(value))));
    }

    /// A copy of an instruction with other operands. A vector result makes it a widened copy.
    pub fn copy(&self, original: Instruction, result: Type, operands: &[Value]) -> Value {
        assert_eq!(operands.len(), original.operands().len());
        let (data, count) = (operands.as_ptr(), operands.len());
        // SAFETY: the counts agree, and `Value` is transparent.
        unsafe { ferrite_copy_instruction(self.raw(), original, result, data, count) }
    }

    /// The address of a private constant with this text.
    pub fn text(&self, text: &str) -> Value {
        built(self.inner.build_global_string_ptr(text, "ferrite.text"))
    }

    /// Attaches `llvm.loop` metadata to the branch of a back edge.
    pub fn describe_loop(&self, latch: Instruction, properties: &[LoopProperty]) {
        let context = self.module.context();
        // SAFETY: all nodes belong to one context. The placeholder is replaced, which frees it.
        unsafe {
            let node = |parts: &mut [LLVMMetadataRef]| {
                LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len())
            };
            let placeholder = LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let mut entries = vec![placeholder];
            for &(name, number) in properties {
                let mut parts =
                    vec![LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len())];
                let number = number.map(|number| self.module.integer_type(32).constant(number));
                parts.extend(number.map(|number| LLVMValueAsMetadata(number.0)));
                entries.push(node(&mut parts));
            }
            let id = node(&mut entries);
            LLVMMetadataReplaceAllUsesWith(placeholder, id);
            let kind = LLVMGetMDKindIDInContext(context, c"llvm.loop".as_ptr(), 9);
            LLVMSetMetadata(latch.0, kind, LLVMMetadataAsValue(context, id));
        }
    }
}
