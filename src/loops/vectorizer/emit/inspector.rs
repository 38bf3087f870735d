//! Finds the footprints of a group's lanes, and leaves the group if two meet.

use std::convert::Infallible;

use super::function::{count_to, variable};
use super::group::Group;
use super::invariants::widen;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::llvm::{Arithmetic, Instruction, Value};
use crate::loops::ir::expr::{Atom, Expr, Interval, VariableId};
use crate::loops::vectorizer::analysis::forms::Variable;
use crate::loops::vectorizer::analysis::{Footprint, Recurrence};

/// The first and the last byte of no range.
const EMPTY: [i64; 2] = [i64::MAX, i64::MIN];

/// The values of one lane, before its turn.
struct Inspector<'i, 'g> {
    group: &'i Group<'g>,
    lane: Value,
    values: Hoisted<Value, Value, Infallible>,
}

impl Group<'_> {
    /// Of the first `count` lanes. Each is compared with those before it.
    pub(super) fn inspect(&self, count: Value) {
        let (builder, footprints) = (self.builder, &self.plan.footprints);
        if footprints.pairs.is_empty() {
            return;
        }
        let (wide, and) = (self.frame.word().vector(self.lanes), Arithmetic::And);
        let empty = || EMPTY.map(|end| variable(builder, self.splat(builder.index(end))));
        let slots = Vec::from_iter(footprints.all.iter().map(|_| empty()));
        let meet = |a: [Value; 2], b: [Value; 2]| {
            builder.arithmetic(and, builder.at_most(a[0], b[1]), builder.at_most(b[0], a[1]))
        };
        let (phis, next) = (self.plan.iteration.phis(), &self.plan.outputs.next);
        let read = |phi: usize, slot| builder.load(phis[phi].ty(), slot, None);
        let carried = footprints
            .phis
            .iter()
            .filter(|&&phi| self.plan.recurrences[phi] == Recurrence::Carried);
        let carried = Vec::from_iter(
            carried.map(|&phi| (phi, variable(builder, read(phi, self.frame.phis[phi])))),
        );
        count_to(builder, count, |lane| {
            let values =
                carried.iter().map(|&(phi, slot)| (phis[phi], Ok(read(phi, slot)))).collect();
            let mut inspector = Inspector { group: self, lane, values };
            let own = Vec::from_iter(footprints.all.iter().map(|each| inspector.ends(each)));
            let earlier = |at: usize| slots[at].map(|slot| builder.load(wide, slot, None));
            let is_own = |at: usize| matches!(footprints.all[at], Footprint::Own(_));
            let mut conflicts = Vec::new();
            for (&[a, b], &is_foreign) in &footprints.pairs {
                conflicts.extend(is_foreign.then(|| meet(own[a], own[b])));
                for [a, b] in [[a, b], [b, a]].into_iter().filter(|_| is_own(a) && is_own(b)) {
                    conflicts
                        .push(builder.any(meet(own[a].map(|end| self.splat(end)), earlier(b))));
                }
            }
            let any = conflicts.into_iter().reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b));
            self.frame.require(builder.not(any.expect("there is a pair")), 0);
            for &(phi, slot) in &carried {
                builder.store(inspector.frozen(next[phi]), slot, None);
            }
            let numbers = self.steps(builder.index(0), builder.index(1));
            let is_lane = builder.equal(numbers, self.splat(lane));
            for at in (0..own.len()).filter(|&at| is_own(at)) {
                for ((slot, old), new) in slots[at].into_iter().zip(earlier(at)).zip(own[at]) {
                    builder.store(builder.select(is_lane, self.splat(new), old), slot, None);
                }
            }
        });
    }
}

impl Inspector<'_, '_> {
    fn ends(&mut self, footprint: &Footprint) -> [Value; 2] {
        let (builder, frame) = (self.group.builder, self.group.frame);
        let parts = match footprint {
            Footprint::Fixed(range) => &[(0, range.clone())][..],
            Footprint::Own(parts) => parts,
        };
        let mut hull = EMPTY.map(|end| builder.index(end));
        for (at, Interval { first, last }) in parts {
            let (runs, ends) = (self.may_run(*at), [first, last].map(|end| self.evaluate(end)));
            let is_exact = builder.arithmetic(Arithmetic::And, ends[0][1], ends[1][1]);
            frame.require(builder.select(runs, is_exact, builder.boolean(true)), 0);
            let [first, last] = ends.map(|[end, _]| end);
            let counts = builder.arithmetic(Arithmetic::And, runs, builder.at_most(first, last));
            for (end, (name, own)) in
                hull.iter_mut().zip([("llvm.smin", first), ("llvm.smax", last)])
            {
                *end =
                    builder.select(counts, builder.intrinsic(name, own.ty(), &[*end, own]), *end);
            }
        }
        hull
    }

    /// With whether nothing overflows in that.
    fn evaluate(&mut self, form: &Expr) -> [Value; 2] {
        let Group { builder, frame, plan, first, .. } = *self.group;
        let all = plan.forms.variables.iter().enumerate().map(|(id, own)| (VariableId(id), *own));
        for (id, own) in all.filter(|&(id, _)| form.mentions(&Atom::Variable(id))) {
            let value = match own {
                Variable::Value(value, reading) => widen(builder, self.frozen(value), reading),
                _ => builder.add_exact(first, self.lane),
            };
            frame.indices.borrow_mut().variables.insert(id, value);
        }
        frame.indices.borrow().with_exactness(|| frame.index(form))
    }

    fn may_run(&mut self, at: usize) -> Value {
        let Group { builder, plan, .. } = *self.group;
        plan.footprints.tests[at].iter().fold(builder.boolean(true), |all, &(test, outcome)| {
            let holds = builder.equal(self.frozen(test), builder.boolean(outcome));
            builder.arithmetic(Arithmetic::And, all, holds)
        })
    }

    fn frozen(&mut self, value: Value) -> Value {
        let Ok(own) = self.hoist(value);
        self.group.builder.freeze(own)
    }
}

impl Hoist for Inspector<'_, '_> {
    type Key = Value;
    type Output = Value;
    type Error = Infallible;

    fn hoisted(&mut self) -> &mut Hoisted<Value, Value, Infallible> {
        &mut self.values
    }

    fn derive(&mut self, &value: &Value, _: usize) -> Result<Derivation<Value, Value>, Infallible> {
        let Group { frame, plan, .. } = *self.group;
        if let Some(number) = plan.iteration.phi_number(value)
            && let Recurrence::Induction(step) = &plan.recurrences[number]
        {
            return Ok(Derivation::Ready(frame.advanced(number, step, self.lane)));
        }
        Ok(match value.as_instruction().filter(|_| !plan.iteration.is_invariant(value)) {
            Some(each) => Derivation::Copy(each, each.operands()),
            None => Derivation::Ready(self.group.get(value)),
        })
    }

    fn copy(&mut self, _: &Value, original: Instruction, operands: &[Value]) -> Value {
        let Group { builder, frame, plan, .. } = *self.group;
        if original.accessed().is_none() {
            return speculative_copy(builder, original, operands);
        }
        let runs = self.may_run(plan.flow.position(original.block()));
        builder.load(original.ty(), builder.select(runs, operands[0], frame.sink), Some(1))
    }
}
