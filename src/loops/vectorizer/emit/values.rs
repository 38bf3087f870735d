//! Widens operations. A varying value is a vector, or a struct of vectors. A uniform one stays scalar.

use super::function::variable;
use super::group::Group;
use super::masks::Mask;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Arithmetic, Instruction, Opcode, Type, Value};
use crate::loops::vectorizer::analysis::{Mode, Recurrence, mode};
use crate::loops::vectorizer::vector_forms::{self, VectorForm};

/// Operations that are looked through, to see whether a value is invariant.
const FIXED_DEPTH: usize = 4;

impl Group<'_> {
    pub fn wide_type(&self, ty: Type) -> Type {
        let widen = |fields: Vec<Type>| {
            Vec::from_iter(fields.into_iter().map(|each| each.vector(self.lanes)))
        };
        match ty.fields() {
            Some(all) => self.builder.module.struct_type(&widen(all)),
            None if ty.integer_bits() == Some(1) => self.mask_type(),
            None => ty.vector(self.lanes),
        }
    }

    /// In a phase of vectors.
    pub fn type_of(&self, value: Value) -> Type {
        if self.plan.divergence.varies(value) { self.wide_type(value.ty()) } else { value.ty() }
    }

    pub fn is_wide(&self, value: Value) -> bool {
        self.lane.is_none() && self.plan.divergence.varies(value)
    }

    /// Applies a function to values, or to each of their fields.
    pub fn by_field<const N: usize>(
        &self,
        values: [Value; N],
        apply: impl Fn([Value; N]) -> Value,
    ) -> Value {
        let Some(fields) = values[0].ty().fields() else { return apply(values) };
        let builder = self.builder;
        let fields = Vec::from_iter(
            (0..fields.len()).map(|at| apply(values.map(|each| builder.field(each, at)))),
        );
        let ty = builder.module.struct_type(&Vec::from_iter(fields.iter().map(|each| each.ty())));
        fields
            .into_iter()
            .enumerate()
            .fold(ty.zero(), |all, (at, field)| builder.with_field(all, at, field))
    }

    /// One lane of a wide value, with the type that the source gives it.
    pub fn element(&self, wide: Value, lane: Value, ty: Type) -> Value {
        let builder = self.builder;
        let Some(fields) = ty.fields() else { return builder.element(self.plain(wide, ty), lane) };
        (0..fields.len()).fold(ty.zero(), |all, at| {
            builder.with_field(all, at, builder.element(builder.field(wide, at), lane))
        })
    }

    pub fn splat(&self, scalar: Value) -> Value {
        self.by_field([self.as_lane(scalar)], |[each]| self.builder.splat(each, self.lanes))
    }

    fn as_lane(&self, scalar: Value) -> Value {
        let is_boolean = scalar.ty().integer_bits() == Some(1);
        if is_boolean { self.builder.resize(scalar, self.mask_type().scalar()) } else { scalar }
    }

    /// A scalar, with as many lanes as another value has.
    pub fn shaped(&self, scalar: Value, like: Value) -> Value {
        like.ty().lanes().map_or(scalar, |lanes| self.builder.splat(scalar, lanes))
    }

    /// `first`, `first + step`, and so on.
    pub fn steps(&self, first: Value, step: Value) -> Value {
        let builder = self.builder;
        let numbers = builder
            .vector(&Vec::from_iter((0..self.lanes).map(|lane| step.ty().constant(lane.into()))));
        builder.arithmetic(
            Arithmetic::Add,
            self.splat(first),
            builder.arithmetic(Arithmetic::Mul, numbers, self.splat(step)),
        )
    }

    pub fn as_integer(&self, value: Value) -> Value {
        let (module, element) = (self.builder.module, value.ty().scalar());
        let bits = element.integer_bits().unwrap_or(8 * module.size_of(element) as u32);
        self.builder.reinterpret(value, module.integer_type(bits).shaped_like(value.ty()))
    }

    /// In a serial phase, that of its lane.
    pub fn get(&self, value: Value) -> Value {
        if value.is_undefined() {
            return value.ty().zero();
        } else if self.plan.iteration.is_invariant(value) {
            return self.frame.invariants.borrow_mut().get(value);
        }
        self.values.get(&value).copied().unwrap_or_else(|| {
            assert!(self.exports.contains_key(&value), "{value} comes before its use");
            let saved = self.builder.load(self.type_of(value), self.exports[&value], None);
            let lane = self.lane.filter(|_| self.plan.divergence.varies(value));
            lane.map_or(saved, |lane| {
                self.element(saved, self.builder.index(lane.into()), value.ty())
            })
        })
    }

    pub fn wide(&self, value: Value) -> Value {
        if self.is_wide(value) { self.get(value) } else { self.splat(self.get(value)) }
    }

    pub fn define(&mut self, source: Value, value: Value) {
        self.values.insert(source, value);
        let (builder, Some(&slot)) = (self.builder, self.exports.get(&source)) else { return };
        let saved = match self.lane.filter(|_| self.plan.divergence.varies(source)) {
            Some(lane) => {
                let others = builder.load(self.type_of(source), slot, None);
                self.by_field([others, self.as_lane(value)], |[all, own]| {
                    builder.insert(all, own, lane.into())
                })
            }
            None => value,
        };
        builder.store(saved, slot, None);
    }

    pub fn instruction(&mut self, instruction: Instruction, mask: Mask) {
        let (builder, source) = (self.builder, instruction.value());
        let value = if let Some(&access) = self.plan.accesses.numbers.get(&instruction) {
            return self.access(access, mask);
        } else if self.list_term(instruction, mask) {
            return;
        } else if instruction.opcode() == Opcode::Phi {
            let ty = if self.lane.is_some() { source.ty() } else { self.type_of(source) };
            builder.load(ty, self.incoming[&source], None)
        } else if self.is_wide(source) {
            self.widened(instruction, self.under(self.plan.tests_of(instruction), mask))
        } else if self.plan.tracks_errno
            && self.lane.is_none()
            && self.plan.errno_calls.contains(&instruction)
        {
            self.uniform_call(instruction, mask)
        } else {
            self.scalar(instruction, mask)
        };
        self.define(source, value);
    }

    /// The lanes of a mask in which some tests have their outcomes.
    pub fn under(&self, tests: &[(Value, bool)], mask: Mask) -> Mask {
        tests.iter().fold(mask, |mask, &(test, outcome)| {
            Some(self.narrowed(mask, self.outcome(test, outcome)))
        })
    }

    fn outcome(&self, test: Value, outcome: bool) -> Value {
        let holds = self.builder.freeze(self.get(test));
        if outcome { holds } else { self.builder.not(holds) }
    }

    /// Those of an operation that runs once for all lanes, or for one.
    pub(super) fn scalar_operands(&self, operation: Instruction) -> Vec<Value> {
        let mut operands =
            Vec::from_iter(operation.operands().into_iter().map(|each| self.get(each)));
        if self.could_be_hoisted(operation) {
            // LLVM does not fold the root of a negative constant, but hoists it.
            let at = operands.iter().position(|each| !each.is_constant()).unwrap_or(0);
            operands[at] = self.builder.pinned(operands[at]);
        }
        operands
    }

    fn scalar(&mut self, operation: Instruction, mask: Mask) -> Value {
        let (builder, tests) = (self.builder, self.plan.tests_of(operation));
        let operands = self.scalar_operands(operation);
        let lane = builder.index(self.lane.unwrap_or(0).into());
        let emit = || self.in_lane(operation, lane, &operands);
        let holds = match self.lane {
            Some(_) => tests
                .iter()
                .map(|&(test, outcome)| self.outcome(test, outcome))
                .reduce(|a, b| builder.arithmetic(Arithmetic::And, a, b)),
            None => {
                self.under(tests, mask).filter(|_| !tests.is_empty()).map(|lanes| self.any(lanes))
            }
        };
        let Some(holds) = holds else { return emit() };
        // Of a uniform value, later phases need what any lane has computed.
        let saved = self
            .exports
            .get(&operation.value())
            .filter(|_| !self.plan.divergence.varies(operation.value()));
        let result = variable(
            builder,
            saved.map_or(operation.ty().zero(), |&slot| builder.load(operation.ty(), slot, None)),
        );
        super::function::when(builder, holds, || {
            self.forbid_speculation(true);
            builder.store(emit(), result, None);
        });
        builder.load(operation.ty(), result, None)
    }

    /// Whether LLVM could take an operation that may raise an exception out of its branch, now that it
    /// knows the operands to be invariant.
    fn could_be_hoisted(&self, operation: Instruction) -> bool {
        let (plan, flow) = (self.plan, self.plan.flow);
        raises(operation) != Raises::Never
            && self.lane.is_none()
            && operation.operands().into_iter().all(|each| self.is_fixed(each, FIXED_DEPTH))
            && (flow.is_conditional(flow.position(operation.block()))
                || !plan.tests_of(operation).is_empty())
    }

    /// In doubt, it says that it is.
    fn is_fixed(&self, value: Value, depth: usize) -> bool {
        let (plan, Some(operation)) = (self.plan, value.as_instruction()) else {
            return self.plan.iteration.is_invariant(value);
        };
        let load = plan.accesses.numbers.get(&operation).map(|&own| &plan.accesses.all[own]);
        if plan.iteration.is_invariant(value) || depth == 0 || load.is_some_and(|own| own.is_fixed)
        {
            return true;
        }
        // An address with a division or another load is no known invariant, and may yet be one.
        let is_carried = operation.opcode() == Opcode::Phi
            && plan.flow.is_header(plan.flow.position(operation.block()));
        !is_carried && operation.operands().into_iter().all(|each| self.is_fixed(each, depth - 1))
    }

    fn widened(&mut self, operation: Instruction, mask: Mask) -> Value {
        use Opcode::*;
        let (builder, sources, ty) =
            (self.builder, operation.operands(), self.wide_type(operation.ty()));
        let stays_scalar = |index: usize| match operation.opcode() {
            GetElementPtr => true,
            _ => operation.operand_stays_scalar(index),
        };
        let form = vector_forms::of(operation, &self.frame.job.target);
        let is_odd = operation.is_call()
            && (0..sources.len()).any(|index| stays_scalar(index) && self.is_wide(sources[index]));
        let is_masked_division = matches!(operation.opcode(), SDiv | UDiv | SRem | URem)
            && !sources[1].is_constant()
            && mask.is_some();
        if form == VectorForm::LaneByLane || is_odd || is_masked_division {
            return self.lane_by_lane(operation, mask);
        }
        let is_boolean = |ty: Type| ty.integer_bits() == Some(1);
        let is_bitwise = matches!(operation.opcode(), And | Or | Xor | Freeze | SExt | ZExt);
        let operand =
            |(index, &each): (usize, &Value)| match stays_scalar(index) && !self.is_wide(each) {
                true => self.get(each),
                false if is_bitwise => self.wide(each),
                false => self.plain(self.wide(each), each.ty()),
            };
        let mut operands = Vec::from_iter(sources.iter().enumerate().map(operand));
        match operation.opcode() {
            Call if form == VectorForm::Root => return self.root(operation, mask),
            Call if form == VectorForm::Saturating => return self.saturating(operation, mask),
            Select => return self.select(operation, mask),
            SExt if is_boolean(sources[0].ty()) => return builder.resize(operands[0], ty),
            ZExt if is_boolean(sources[0].ty()) => {
                return builder.arithmetic(
                    Arithmetic::Sub,
                    ty.zero(),
                    builder.resize(operands[0], ty),
                );
            }
            SDiv | UDiv | SRem | URem if sources[1].as_integer().is_none_or(|by| by <= 0) => {
                operands[1] = self.blend(mask, operands[1], self.splat(operation.ty().constant(1)));
            }
            _ => {}
        }
        let is_total = |kind: &Recurrence| matches!(kind, Recurrence::Reduction(own) if own.members.contains(&operation.value()));
        let may_wrap = self.plan.recurrences.iter().any(is_total)
            || mode(self.phase) != Mode::Vector
            || mask.is_some() && !operation.ty().is_floating_point();
        self.silently(operation, mask, operands, |group, operands| {
            // x86-64 converts to unsigned numbers as it does in scalar code, or it would raise exceptions.
            if operation.opcode() == FpToUi && operation.ty().integer_bits() <= Some(32) {
                let bits = if operation.ty().integer_bits() == Some(32) { 64 } else { 32 };
                let signed = builder.truncate_to_integer(
                    operands[0],
                    group.wide_type(builder.module.integer_type(bits)),
                );
                return builder.resize(signed, ty);
            }
            let plain = if is_boolean(operation.ty()) && !is_bitwise {
                operation.ty().vector(group.lanes)
            } else {
                ty
            };
            let copy = || {
                let copy = builder.copy(operation, plain, operands);
                copy.as_instruction().filter(|_| may_wrap).inspect(|copy| copy.drop_poison_flags());
                copy
            };
            match operation.float_predicate() {
                Some(predicate) => group.compare(&predicate, operands, copy),
                None => group.masked(copy()),
            }
        })
    }
}
