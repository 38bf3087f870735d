//! Computes forms and addresses, for one lane or for all.

use super::group::Group;
use super::invariants::widen;
use crate::llvm::{Arithmetic, Value};
use crate::loops::ir::expr::{Atom, Expr, VariableId};
use crate::loops::vectorizer::analysis::forms::{
    Address, ITERATION, Reading, Variable, partition, variables,
};
use crate::loops::vectorizer::analysis::varies;

impl Group<'_> {
    /// In 64 bits. A vector if it varies, but for the number of the iteration, which is the first lane's.
    pub(super) fn variable(&self, id: VariableId) -> Value {
        match self.plan.forms.variables[id.0] {
            Variable::Iteration => self
                .builder
                .add_exact(self.first, self.builder.index(self.lane.unwrap_or(0).into())),
            Variable::Counter(header) => self.counters[&header],
            Variable::Value(value, reading) if self.is_vector(id) => {
                widen(self.builder, self.plain(self.get(value), value.ty()), reading)
            }
            Variable::Value(value, reading) => widen(self.builder, self.get(value), reading),
        }
    }

    /// The lanes in which a variable has gained a slope for each lane before.
    pub(super) fn has_slope(&self, id: VariableId, slope: i64) -> Value {
        let (builder, wide) = (self.builder, self.variable(id));
        let (first, reach) = (builder.lane(wide, 0), slope * i64::from(self.lanes));
        let is_int = |value: Value| value.ty().integer_bits() == Some(32) && reach.abs() < 1 << 20;
        let Some(own) = self
            .plan
            .forms
            .value_of(id)
            .filter(|&value| is_int(value))
            .map(|value| self.get(value))
        else {
            return self.mask_of(builder.equal(wide, self.steps(first, builder.index(slope))));
        };
        // Near the ends of its type, it might wrap.
        let raised = builder.arithmetic(
            Arithmetic::Add,
            first,
            builder.index(
                if matches!(self.plan.forms.variables[id.0], Variable::Value(_, Reading::Unsigned))
                {
                    reach.min(0)
                } else {
                    1 << 30
                },
            ),
        );
        let steps = self.steps(builder.lane(own, 0), own.ty().scalar().constant(slope));
        self.narrowed(
            Some(self.mask_of(builder.equal(own, steps))),
            builder.below(raised, builder.index(1 << 31)),
        )
    }

    pub(super) fn is_vector(&self, id: VariableId) -> bool {
        self.lane.is_none() && varies(&self.plan.forms, &self.plan.divergence, id)
    }

    /// A form's value in one lane.
    pub fn evaluate(&self, form: &Expr, lane: u32) -> Value {
        self.evaluate_with(form, lane, &|each| self.get(each))
    }

    /// `vector` gives the lanes of each varying value.
    fn evaluate_with(&self, form: &Expr, lane: u32, vector: &dyn Fn(Value) -> Value) -> Value {
        let builder = self.builder;
        for id in variables(form) {
            let value = match self.plan.forms.variables[id.0] {
                Variable::Iteration => {
                    builder.add_exact(self.variable(id), builder.index(lane.into()))
                }
                Variable::Value(value, reading) if self.is_vector(id) => widen(
                    builder,
                    self.element(vector(value), builder.index(lane.into()), value.ty()),
                    reading,
                ),
                _ => self.variable(id),
            };
            self.frame.indices.borrow_mut().variables.insert(id, value);
        }
        self.frame.index(form)
    }

    /// A form's terms that differ between lanes, and the others.
    pub fn split(&self, form: &Expr) -> [Expr; 2] {
        partition(form, |id| self.is_vector(id) || id == ITERATION && self.lane.is_none())
    }

    /// A form's value in all lanes.
    pub fn evaluate_all(&self, form: &Expr) -> Value {
        let (builder, [varying, uniform]) = (self.builder, self.split(form));
        let mut sum = self.splat(self.evaluate(&uniform, 0));
        for (monomial, coefficient) in varying.terms() {
            let (mut product, mut factor) = (self.splat(builder.index(1)), Expr::from(coefficient));
            for atom in monomial {
                let lanes = match *atom {
                    Atom::Variable(ITERATION) => self.steps(self.first, builder.index(1)),
                    Atom::Variable(id) if self.is_vector(id) => self.variable(id),
                    _ => {
                        factor = factor * atom.clone();
                        continue;
                    }
                };
                product = builder.arithmetic(Arithmetic::Mul, product, lanes);
            }
            let term =
                builder.arithmetic(Arithmetic::Mul, product, self.splat(self.evaluate(&factor, 0)));
            sum = builder.arithmetic(Arithmetic::Add, sum, term);
        }
        sum
    }

    /// An access's address in one lane. What all lanes and all neighbouring elements share comes first.
    pub fn pointer(&self, address: &Address, lane: u32) -> Value {
        self.pointer_with(address, lane, &|each| self.get(each))
    }

    pub fn pointer_with(
        &self,
        address: &Address,
        lane: u32,
        vector: &dyn Fn(Value) -> Value,
    ) -> Value {
        let (builder, base, offset) = (self.builder, address.base, &address.offset);
        let base =
            if self.is_wide(base) { builder.lane(vector(base), lane) } else { self.get(base) };
        let constant = Expr::from(offset.constant_term());
        let [scattered, mut shared] =
            partition(&(offset.clone() - constant.clone()), |id| self.is_vector(id));
        let mut own = scattered;
        match shared.slope(&Atom::Variable(ITERATION)) {
            Some(stride) if !own.mentions(&Atom::Variable(ITERATION)) => {
                own = own + stride * i128::from(lane)
            }
            _ => own = own + std::mem::take(&mut shared),
        }
        let [moving, fixed] = partition(&shared, |_| true);
        let parts = [(fixed, 0), (moving, 0), (own, lane), (constant, 0)]
            .into_iter()
            .filter(|(part, _)| !part.is_zero());
        parts.fold(base, |pointer, (part, lane)| {
            builder.offset(pointer, self.evaluate_with(&part, lane, vector))
        })
    }
}
