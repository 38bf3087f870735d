//! The phis of which each lane has a copy of its own: reductions and extrema.

use super::function::{Frame, variable, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Type, Value};
use crate::loops::vectorizer::analysis::{Extremum, Recurrence};

/// A slot with a phi's value before the first group.
pub fn start(builder: &Builder, kind: &Recurrence, initial: Value, lanes: u32) -> Value {
    let others = match kind {
        Recurrence::Reduction(own) if own.operator == "fadd" => initial.ty().float(-0.0),
        Recurrence::Reduction(own) if !own.is_idempotent() => initial.ty().zero(),
        Recurrence::Reduction(_) | Recurrence::Extremum(_) => initial,
        _ => return variable(builder, initial),
    };
    variable(builder, builder.insert(builder.splat(others, lanes), initial, 0))
}

/// For the iteration in which a lane has found its extremum.
pub fn position_type(builder: &Builder, key: Type, lanes: u32) -> Type {
    builder.module.integer_type(8 * builder.module.size_of(key).max(4) as u32).vector(lanes)
}

impl Frame<'_> {
    /// A phi's value after the last group.
    pub fn total(&self, number: usize) -> Value {
        let (builder, ty) = (self.builder, self.plan.outputs.next[number].ty());
        match &self.plan.recurrences[number] {
            Recurrence::Reduction(reduction) => {
                let start = (reduction.operator == "fadd").then(|| ty.float(-0.0));
                let arguments = Vec::from_iter(start.into_iter().chain([self.lanes_of(number)]));
                builder.intrinsic(
                    &format!("llvm.vector.reduce.{}", reduction.operator),
                    ty,
                    &arguments,
                )
            }
            Recurrence::Extremum(extremum) => self.at_best(extremum, self.lanes_of(number)),
            _ => builder.load(ty, self.phis[number], None),
        }
    }

    /// Given the phis before the first group, and after the last.
    pub fn store_mirrors(&self, first: &[Value], last: &[Value]) {
        let builder = self.builder;
        for mirror in &self.plan.mirrors {
            let (store, total) = (mirror.stores[0], last[mirror.phi]);
            let bits = builder.module.integer_type(8 * builder.module.size_of(total.ty()) as u32);
            let [a, b] = [first[mirror.phi], total]
                .map(|own| builder.freeze(builder.reinterpret(own, bits)));
            let address = self.invariants.borrow_mut().get(store.operand(1));
            when(builder, builder.not(builder.equal(a, b)), || {
                builder.store(total, address, Some(store.alignment()))
            });
        }
    }

    pub fn lanes_of(&self, number: usize) -> Value {
        self.builder.load(
            self.plan.outputs.next[number].ty().vector(self.lanes),
            self.phis[number],
            None,
        )
    }

    fn positions(&self, key: usize) -> Value {
        let ty = position_type(self.builder, self.plan.outputs.next[key].ty(), self.lanes);
        self.builder.load(ty, self.positions[&key], None)
    }

    /// The lane of a vector that has the best extremum.
    fn at_best(&self, Extremum { phis, order }: &Extremum, vector: Value) -> Value {
        let builder = self.builder;
        let beats = |a: Value, b: Value| {
            let ty = builder.module.integer_type(1).shaped_like(a.ty());
            let test =
                builder.copy(order.test, ty, &if order.better == 0 { [a, b] } else { [b, a] });
            test.as_instruction().inspect(|copy| copy.drop_poison_flags());
            if order.outcome { test } else { builder.not(test) }
        };
        let mut all = [builder.freeze(self.lanes_of(phis[0])), self.positions(phis[0]), vector];
        for half in (0..self.lanes.ilog2()).rev().map(|power| 1 << power) {
            let [a, b] = [0, half].map(|first| {
                all.map(|each| builder.shuffle(each, each, &Vec::from_iter(first..first + half)))
            });
            let is_earlier = builder.arithmetic(
                Arithmetic::And,
                builder.not(beats(b[0], a[0])),
                builder.at_most(a[1], b[1]),
            );
            let wins = builder.arithmetic(Arithmetic::Or, beats(a[0], b[0]), is_earlier);
            all = [0, 1, 2].map(|at| builder.select(wins, a[at], b[at]));
        }
        builder.lane(all[2], 0)
    }
}

impl Group<'_> {
    /// Hands on each lane's own value of a phi.
    pub fn keep_lanes(&self, number: usize, mask: Mask) {
        let (frame, builder, next) = (self.frame, self.builder, self.plan.outputs.next[number]);
        let old = frame.lanes_of(number);
        let new = self.blend(mask, self.plain(self.wide(next), next.ty()), old);
        if let Some(&slot) = frame.positions.get(&number) {
            let (before, is_same) = (
                frame.positions(number),
                builder.equal(self.as_integer(old), self.as_integer(new)),
            );
            let own = self.steps(
                builder.resize(self.first, before.ty().scalar()),
                before.ty().scalar().constant(1),
            );
            builder.store(builder.select(builder.freeze(is_same), before, own), slot, None);
        }
        builder.store(new, frame.phis[number], None);
    }
}
