//! Adds up the modelled time of the groups, and what the original would have taken for their iterations.
//! Where lanes diverge so much, or guesses fail so often, that the original is ahead, it takes over.
//!
//! A loop inside another keeps a *balance* from one run to the next, in its function's frame. That holds
//! the time which the groups have gained so far, or else minus the runs that they must sit out.

use super::function::{Frame, variable, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Value};
use crate::loops::vectorizer::cost::payoff::SIXTEENTHS;
use crate::loops::vectorizer::tuning::{ADVANCE, LONGEST_PAUSE, TOLERATED_LOSS};

/// Slots with the original's time, and with the groups'.
pub struct Meters {
    running: [Value; 2],
    /// For the checks and the group under a mask, which say little about the others.
    first: [Value; 2],
}

impl Meters {
    pub fn new(builder: &Builder, entry: f64) -> Self {
        let pair = |own| [0.0, own].map(|cycles| variable(builder, time(builder, cycles)));
        Self { running: pair(0.0), first: pair(entry) }
    }

    /// `extra` are the cycles that its mask costs.
    pub fn end_first_group(&self, builder: &Builder, extra: f64) {
        let zero = builder.index(0);
        add(builder, self.first[1], time(builder, extra));
        for (running, first) in self.running.into_iter().zip(self.first) {
            add(builder, first, builder.load(zero.ty(), running, None));
            builder.store(zero, running, None);
        }
    }

    /// Adds this run to the balance. After a loss, the original runs until that is a small share.
    pub fn settle(&self, builder: &Builder, balance: Value) {
        let word = builder.index(0).ty();
        let read = |slot| builder.load(word, slot, None);
        let sum = |a, b| builder.arithmetic(Arithmetic::Add, a, b);
        let [original, own] = [0, 1].map(|at| sum(read(self.running[at]), read(self.first[at])));
        let left = builder.arithmetic(Arithmetic::Sub, sum(read(balance), original), own);
        builder.store(left, balance, None);
        when(builder, builder.at_most(left, builder.index(-1)), || {
            let run = builder.intrinsic("llvm.smax", word, &[original, builder.index(1)]);
            let lost = builder.arithmetic(Arithmetic::Sub, left, time(builder, ADVANCE));
            let owed = builder.arithmetic(Arithmetic::Mul, lost, builder.index(TOLERATED_LOSS));
            let pause = builder.arithmetic(Arithmetic::SignedDiv, owed, run);
            let pause =
                builder.intrinsic("llvm.smax", word, &[pause, builder.index(-LONGEST_PAUSE)]);
            builder.store(pause, balance, None);
        });
    }
}

fn time(builder: &Builder, cycles: f64) -> Value {
    builder.index((SIXTEENTHS * cycles) as i64)
}

/// A balance in the frame of the builder's function.
pub fn open_balance(builder: &Builder) -> Value {
    let advance = time(builder, ADVANCE);
    let balance = builder.slot(advance.ty());
    Builder::before(builder.block().function().entry().terminator()).store(advance, balance, None);
    balance
}

/// Whether the groups may run. If not, they have one run less to sit out.
pub fn is_in_credit(builder: &Builder, balance: Value) -> Value {
    let [zero, one] = [0, 1].map(|each| builder.index(each));
    let before = builder.load(zero.ty(), balance, None);
    let may_run = builder.at_most(zero, before);
    when(builder, builder.not(may_run), || {
        let next = builder.add_exact(before, one);
        let next = builder.select(builder.equal(next, zero), time(builder, ADVANCE), next);
        builder.store(next, balance, None);
    });
    may_run
}

pub fn add(builder: &Builder, slot: Value, amount: Value) {
    let sum = builder.arithmetic(Arithmetic::Add, builder.load(amount.ty(), slot, None), amount);
    builder.store(sum, slot, None);
}

impl Frame<'_> {
    /// For some steps of an inner loop, or of the groups: of all lanes together, and of the vectors.
    pub fn meter(&self, header: Option<usize>, steps: [Value; 2]) {
        let (builder, Some(Meters { running: slots, .. })) = (self.builder, &self.meters) else {
            return;
        };
        for ((&slot, steps), time) in slots.iter().zip(steps).zip(self.job.choice.times[&header]) {
            add(builder, slot, builder.arithmetic(Arithmetic::Mul, steps, builder.index(time)));
        }
    }

    /// Takes off the original's time what the processor overlaps in some runs of an inner loop.
    pub fn discount(&self, header: usize, runs: Value, steps: Value) {
        let (builder, overlap) = (self.builder, self.job.choice.overlaps.get(&header));
        if let (Some(meters), Some(&[first, less])) =
            (&self.meters, overlap.filter(|own| own[1] > 0))
        {
            let most = builder.arithmetic(Arithmetic::Mul, runs, builder.index(first));
            let steps = builder.intrinsic("llvm.umin", steps.ty(), &[steps, most]);
            add(
                builder,
                meters.running[0],
                builder.arithmetic(Arithmetic::Mul, steps, builder.index(-less)),
            );
        }
    }

    /// Leaves the groups once they have lost a share of what the whole loop is likely to take.
    pub fn stop_if_behind(&self, done: Value, count: Value, stop: impl FnOnce(Value)) {
        let (builder, Some(Meters { running: slots, .. })) = (self.builder, &self.meters) else {
            return;
        };
        let [original, own] = slots.map(|slot| builder.load(self.word(), slot, None));
        when(builder, builder.below(original, own), || {
            let each = builder.arithmetic(Arithmetic::SignedDiv, original, done);
            let whole = builder.arithmetic(Arithmetic::Mul, each, count);
            let most =
                builder.arithmetic(Arithmetic::SignedDiv, whole, builder.index(TOLERATED_LOSS));
            stop(builder.below(most, builder.arithmetic(Arithmetic::Sub, own, original)));
        });
    }
}

impl Group<'_> {
    pub fn count_lanes(&self, mask: Mask) -> Value {
        let count =
            |own| self.builder.intrinsic("llvm.ctpop", self.frame.word(), &[self.lane_bits(own)]);
        mask.map_or(self.builder.index(self.lanes.into()), count)
    }
}
