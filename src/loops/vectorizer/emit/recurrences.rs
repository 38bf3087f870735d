//! The phases in which each lane needs a value from the lane before it.

use super::function::{variable, when};
use super::group::{Delay, Group};
use super::masks::Mask;
use crate::llvm::{Arithmetic, NOT_UNROLLED, Value};
use crate::loops::vectorizer::analysis::Ramp;
use crate::loops::vectorizer::cost::payoff::RETRY;
use crate::loops::vectorizer::tuning::PASSES;

impl Group<'_> {
    pub(super) fn shifted(&self, delay: &Delay, next: Value) -> Value {
        let order =
            Vec::from_iter([0].into_iter().chain(self.lanes..2 * self.lanes - 1).map(i64::from));
        self.by_field([self.splat(delay.before), next], |[a, b]| self.builder.shuffle(a, b, &order))
    }

    /// A first pass finds what each lane adds.
    pub(super) fn scan(&mut self, delays: &[Delay], count: Value, mask: Mask) {
        let builder = self.builder;
        delays.iter().for_each(|each| self.define(each.own, self.splat(each.own.ty().zero())));
        self.pass(mask);
        let gains = Vec::from_iter(
            delays.iter().map(|each| builder.freeze(self.as_integer(self.wide(each.next)))),
        );
        for (&Delay { own, before, running, .. }, gains) in delays.iter().zip(gains) {
            let raised = |vector: Value, by: u32| {
                let order = (self.lanes - by..2 * self.lanes - by).map(i64::from);
                builder.shuffle(vector.ty().zero(), vector, &Vec::from_iter(order))
            };
            let add = |sums, by| builder.arithmetic(Arithmetic::Add, sums, raised(sums, by));
            let sums = (0..self.lanes.ilog2()).map(|power| 1 << power).fold(gains, add);
            let plus = |gain: Value| match own.ty().address_space() {
                Some(_) => builder.offset(before, gain),
                None => builder.arithmetic(Arithmetic::Add, self.shaped(before, gain), gain),
            };
            let last = builder.arithmetic(Arithmetic::Sub, count, builder.index(1));
            builder.store(plus(builder.element(sums, last)), running, None);
            let lanes = plus(builder.arithmetic(Arithmetic::Sub, sums, gains));
            self.define(own, lanes);
        }
        self.pass(mask);
    }

    /// Returns whether the passes have not sufficed. The first takes all lanes to keep the old values.
    pub(super) fn speculate(&mut self, delays: &[Delay], mask: Mask) -> Value {
        let builder = self.builder;
        let guesses =
            Vec::from_iter(delays.iter().map(|each| variable(builder, self.splat(each.before))));
        let (passes, [start, again, after]) = (
            variable(builder, builder.index(1)),
            ["guess", "again", "after"].map(|name| builder.new_block(name)),
        );
        builder.jump(start);
        builder.move_to(start);
        for (delay, &slot) in delays.iter().zip(&guesses) {
            self.define(delay.own, builder.load(self.wide_type(delay.own.ty()), slot, None));
        }
        self.pass(mask);
        let mut wrong = self.mask_type().zero();
        for (delay, &slot) in delays.iter().zip(&guesses) {
            let sides = [self.get(delay.own), self.shifted(delay, self.wide(delay.next))];
            builder.store(sides[1], slot, None);
            let fields = sides[0].ty().fields().map_or(vec![sides], |all| {
                (0..all.len()).map(|at| sides.map(|side| builder.field(side, at))).collect()
            });
            for [a, b] in fields {
                let differs = builder.not(builder.equal(self.as_integer(a), self.as_integer(b)));
                wrong = builder.arithmetic(Arithmetic::Or, wrong, self.narrowed(mask, differs));
            }
        }
        let is_wrong = self.any(builder.freeze(wrong));
        builder.branch(is_wrong, again, after);
        builder.move_to(again);
        self.frame.meter(Some(RETRY), [builder.index(0), builder.index(1)]);
        let count = builder.load(self.frame.word(), passes, None);
        builder.store(builder.add_exact(count, builder.index(1)), passes, None);
        let latch = builder.branch(builder.equal(count, builder.index(PASSES)), after, start);
        builder.describe_loop(latch, &[NOT_UNROLLED]);
        builder.move_to(after);
        is_wrong
    }

    /// Returns whether some number is so large that a sum might wrap.
    pub fn climb(&mut self, delay: &Delay, ramp: &Ramp, count: Value, mask: Mask) -> Value {
        let (builder, ty, lanes) = (self.builder, delay.own.ty(), i64::from(self.lanes));
        let (name, sign) = if ramp.is_minimum { ("llvm.smin", 1) } else { ("llvm.smax", -1) };
        let limit = 1_i64 << (ty.integer_bits().expect("it is an integer") - 3);
        let far = self.splat(ty.constant(2 * sign * limit));
        self.define(delay.own, far);
        self.pass(mask);
        let step = ramp.step.iter().fold(ty.zero(), |sum, &(term, is_subtracted)| {
            builder.arithmetic(
                if is_subtracted { Arithmetic::Sub } else { Arithmetic::Add },
                sum,
                self.get(term),
            )
        });
        let best = |a: Value, b: Value| builder.intrinsic(name, a.ty(), &[a, b]);
        let raised = |vector, by: i64| {
            builder.shuffle(far, vector, &Vec::from_iter(lanes - by..2 * lanes - by))
        };
        let further = |own: Value, by: i64| {
            let gain = self.splat(builder.arithmetic(Arithmetic::Mul, step, ty.constant(by)));
            best(own, builder.arithmetic(Arithmetic::Add, raised(own, by), gain))
        };
        let starts = builder.freeze(self.wide(delay.next));
        let scanned = (0..lanes.ilog2()).map(|power| 1 << power).fold(starts, further);
        let after = |steps: Value| {
            let gain = builder.arithmetic(Arithmetic::Mul, step, builder.resize(steps, ty));
            builder.arithmetic(Arithmetic::Add, delay.before, gain)
        };
        let results = best(scanned, self.steps(after(builder.index(1)), step));
        self.define(delay.own, self.shifted(delay, results));
        self.pass(mask);
        self.define(delay.next, results);
        let exceeds = |value: Value, limit: i64| {
            let [half, whole] =
                [limit, 2 * limit].map(|each| self.shaped(ty.constant(each), value));
            builder.below(whole, builder.arithmetic(Arithmetic::Add, value, half))
        };
        let terms = ramp.step.iter().map(|&(term, _)| exceeds(self.get(term), limit >> 10));
        let all = terms.chain([
            exceeds(delay.before, limit),
            self.any(self.narrowed(mask, exceeds(starts, limit))),
        ]);
        let is_wrong = builder.freeze(
            all.reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b)).expect("there are some"),
        );
        let last =
            builder.element(scanned, builder.arithmetic(Arithmetic::Sub, count, builder.index(1)));
        builder.store(best(last, after(count)), delay.running, None);
        when(builder, is_wrong, || builder.store(delay.before, delay.running, None));
        is_wrong
    }

    /// False if a serial phase only adds to conditional sums, and no lane has a term for any.
    pub(super) fn has_terms(&self, delays: &[Delay]) -> Value {
        let builder = self.builder;
        let differs = |(term, neutral): (Value, Value)| {
            let [a, b] = [self.wide(term), self.splat(neutral)].map(|own| self.as_integer(own));
            builder.not(builder.equal(builder.freeze(a), b))
        };
        let terms = self.plan.conditional_terms(self.phase, delays.iter().map(|each| each.own));
        let any = terms
            .into_iter()
            .flatten()
            .map(differs)
            .reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b));
        any.map_or(builder.boolean(true), |lanes| builder.any(lanes))
    }

    pub(super) fn serially(&mut self, delays: &[Delay], active: Option<Value>) {
        let builder = self.builder;
        for lane in 0..self.lanes {
            self.lane = Some(lane);
            let runs = active.map_or(builder.boolean(true), |active| {
                builder.below(builder.index(lane.into()), active)
            });
            when(builder, runs, || {
                self.values.clear();
                self.forbid_speculation(active.is_some());
                for each in delays {
                    self.define(each.own, builder.load(each.own.ty(), each.running, None));
                }
                self.pass(None);
                delays
                    .iter()
                    .for_each(|each| builder.store(self.get(each.next), each.running, None));
            });
        }
        self.lane = None;
        self.values.clear();
    }
}
