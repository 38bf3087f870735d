//! Expands flang's assignment of one array to another, for the case that allocates nothing.
//!
//! ```text
//! _FortranAAssign(to, from);     becomes    if (!to->data || their types or shapes differ) error;
//!                                           for (...) copy[i] = from->data[i];
//!                                           for (...) to->data[i] = copy[i];
//! ```
//!
//! The rank and the type are guessed from some store into either descriptor, and are tested too.

use super::Iteration;
use crate::analysis::calls::CallKind;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::descriptor::*;
use crate::llvm::{Analyses, Arithmetic, Block, Builder, Instruction, Value};
use crate::loops::descriptors::*;

/// From `ISO_Fortran_binding.h`: the codes of integers, logicals, reals and complex numbers, each with
/// the bytes and the number of its parts.
const TYPES: [(i64, i64, i64); 7] =
    [(9, 4, 1), (10, 8, 1), (14, 4, 1), (27, 4, 1), (28, 8, 1), (34, 4, 2), (35, 8, 2)];

/// The bit in `extra` for a descriptor that names a derived type.
const ADDENDUM: i64 = 1;

/// The highest rank that is expanded.
const RANKS: i64 = 3;

struct Array {
    data: Value,
    /// In bytes.
    strides: Vec<Value>,
}

struct Assignment {
    builder: Builder,
    error: Block,
    /// Of each part of an element.
    bytes: i64,
    parts: i64,
    extents: Vec<Value>,
}

pub fn expand(iteration: &Iteration) {
    let calls = iteration.analyses.function.instructions().filter(|&each| is_assignment(each));
    for call in Vec::from_iter(calls) {
        expand_one(iteration, call);
    }
}

/// The values that some stores put into a field.
fn stored(analyses: Analyses, descriptor: Value, field: i64) -> impl Iterator<Item = Value> {
    let all = PointerUses::of(analyses, descriptor).filter(|_| !descriptor.is_constant());
    let uses = all.into_iter().flat_map(|all| all.uses);
    uses.filter(move |each| each.kind == UseKind::Store && each.offset == Some(field))
        .map(|each| each.user.operand(0))
}

/// Whether nothing but one call reads a stack slot.
fn is_write_only(analyses: Analyses, slot: Value, call: Instruction) -> bool {
    let is_blind =
        |each: &PointerUse| each.kind == UseKind::Store || each.user == call && each.operand == 1;
    slot.as_instruction().is_some_and(|own| own.slot_bytes().is_some())
        && PointerUses::of(analyses, slot).is_some_and(|all| all.uses.iter().all(is_blind))
}

fn expand_one(iteration: &Iteration, call: Instruction) -> Option<()> {
    let (analyses, [to, from]) = (iteration.analyses, [0, 1].map(|at| call.operand(at)));
    let guess = |field| {
        let own = [from, to].into_iter().flat_map(|each| stored(analyses, each, field));
        let outer = iteration.in_source(to).into_iter();
        let outer = outer.flat_map(|each| stored(iteration.source.analyses, each, field));
        own.chain(outer).find_map(Value::as_integer)
    };
    let (rank, code) = (guess(RANK).filter(|own| (1..=RANKS).contains(own))?, guess(TYPE)?);
    let (_, bytes, parts) = TYPES.into_iter().find(|own| own.0 == code)?;
    let is_allocated = |data: &Value| {
        data.as_instruction().is_some_and(|own| {
            own.is_call()
                && CallKind::of(analyses, own) == CallKind::Allocation
                && analyses.block_dominates(own.block(), call.block())
        })
    };
    // If only this descriptor holds the address of a new block, the target lies elsewhere.
    let is_temporary = |data: &Value| {
        let holds =
            |each: &PointerUse| each.kind == UseKind::StoredValue && each.user.operand(1) == from;
        PointerUses::of(analyses, *data)
            .is_some_and(|all| all.uses.iter().all(|each| !each.kind.may_capture() || holds(each)))
    };
    let fresh = stored(analyses, from, 0)
        .find(is_allocated)
        .filter(is_temporary)
        .filter(|_| is_write_only(analyses, from, call));
    let has_gaps = [to, from].map(|each| stored(analyses, each, FIRST_STRIDE).next().is_some());

    let builder = Builder::at_end_of(call.cut_before());
    builder.locate_at(call.place());
    let error = builder.new_block("error");
    Builder::at_end_of(error).trap();
    let mut own = Assignment { builder, error, bytes, parts, extents: Vec::new() };
    [to, from].into_iter().for_each(|each| own.check_type(each, rank, code));
    own.extents = (0..rank).map(|dimension| own.common_extent([to, from], dimension)).collect();
    let [target, mut source] =
        [(to, has_gaps[0]), (from, has_gaps[1])].map(|(each, has_gaps)| own.array(each, has_gaps));
    match fresh {
        Some(data) => own.require(own.builder.equal(source.data, data)),
        None => source = own.copy_of(&source),
    }
    own.copy([&target, &source], [target.data, source.data], rank as usize);
    own.builder.jump(call.block());
    call.erase();
    analyses.forget();
    Some(())
}

impl Assignment {
    fn require(&self, test: Value) {
        let passed = self.builder.new_block("passed");
        self.builder.branch(test, passed, self.error);
        self.builder.move_to(passed);
    }

    fn field(&self, descriptor: Value, offset: i64, bits: u32) -> Value {
        let (builder, ty) = (&self.builder, self.builder.module.integer_type(bits));
        builder.load(ty, builder.offset(descriptor, builder.index(offset)), Some(1))
    }

    fn require_equal(&self, value: Value, constant: i64) {
        self.require(self.builder.equal(value, value.ty().constant(constant)));
    }

    fn check_type(&self, descriptor: Value, rank: i64, code: i64) {
        self.require_equal(self.field(descriptor, RANK, 8), rank);
        self.require_equal(self.field(descriptor, TYPE, 8), code);
        self.require_equal(self.field(descriptor, ELEMENT_BYTES, 64), self.bytes * self.parts);
        let extra = self.field(descriptor, EXTRA, 8);
        self.require_equal(
            self.builder.arithmetic(Arithmetic::And, extra, extra.ty().constant(ADDENDUM)),
            0,
        );
    }

    fn common_extent(&self, descriptors: [Value; 2], dimension: i64) -> Value {
        let [to, from] =
            descriptors.map(|each| self.field(each, FIRST_EXTENT + dimension * DIMENSION, 64));
        self.require(self.builder.equal(to, from));
        self.require(self.builder.at_most(self.builder.index(1), from));
        from
    }

    /// Unless the iteration has made the descriptor, it is taken to have contiguous columns.
    fn array(&self, descriptor: Value, has_gaps: bool) -> Array {
        let builder = &self.builder;
        let data = builder.load(descriptor.ty(), descriptor, Some(1));
        self.require(builder.not(builder.is_null(data)));
        let stride = |dimension| self.field(descriptor, FIRST_STRIDE + dimension * DIMENSION, 64);
        let mut strides = Vec::from_iter((0..self.extents.len() as i64).map(stride));
        if !has_gaps {
            let element = builder.index(self.bytes * self.parts);
            self.require(builder.equal(std::mem::replace(&mut strides[0], element), element));
        }
        Array { data, strides }
    }

    /// The two sides may overlap.
    fn copy_of(&self, source: &Array) -> Array {
        let (builder, mut bytes) = (&self.builder, self.builder.index(self.bytes * self.parts));
        let stride = |&extent: &Value| {
            let next = builder.arithmetic(Arithmetic::Mul, bytes, extent);
            std::mem::replace(&mut bytes, next)
        };
        let strides = self.extents.iter().map(stride).collect();
        let copy = Array { data: builder.dynamic_slot(bytes), strides };
        self.copy([&copy, source], [copy.data, source.data], self.extents.len());
        copy
    }

    /// The first `rank` dimensions, from some element of each array on.
    fn copy(&self, arrays: [&Array; 2], starts: [Value; 2], rank: usize) {
        let builder = &self.builder;
        let Some(dimension) = rank.checked_sub(1) else {
            let (ty, alignment) =
                (builder.module.integer_type(8 * self.bytes as u32), Some(self.bytes as u32));
            for part in 0..self.parts {
                let [to, from] =
                    starts.map(|each| builder.offset(each, builder.index(part * self.bytes)));
                builder.store(builder.load(ty, from, alignment), to, alignment);
            }
            return;
        };
        let (before, [body, after]) =
            (builder.block(), ["copy", "after"].map(|name| builder.new_block(name)));
        builder.jump(body);
        builder.move_to(body);
        let at = builder.phi(builder.index(0).ty(), &[(builder.index(0), before)]);
        let place = |side: usize| {
            let bytes =
                builder.arithmetic(Arithmetic::Mul, at.value(), arrays[side].strides[dimension]);
            builder.offset(starts[side], bytes)
        };
        self.copy(arrays, [0, 1].map(place), dimension);
        let next = builder.add_exact(at.value(), builder.index(1));
        at.add_incoming(next, builder.block());
        builder.branch(builder.equal(next, self.extents[dimension]), after, body);
        builder.move_to(after);
    }
}
