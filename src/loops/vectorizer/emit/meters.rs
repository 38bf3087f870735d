//! Adds up the modelled time of the groups, and what the original would have taken for their iterations.
//! Where lanes diverge so much, or guesses fail so often, that the original is ahead, it takes over.

use super::function::{Frame, variable, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Value};
use crate::loops::vectorizer::cost::payoff::{RETRY, SIXTEENTHS};
use crate::loops::vectorizer::tuning::{RISKED, TOLERATED_LOSS};

/// Slots with the original's time, and with the groups'.
pub struct Meters {
    running: [Value; 2],
    /// For the checks and the group under a mask, which say little about the others.
    first: [Value; 2],
    /// For the lanes that have entered inner loops beyond their quorums.
    surplus: Value,
}

impl Meters {
    pub fn new(builder: &Builder, entry: f64) -> Self {
        let pair = |own| [0.0, own].map(|cycles| variable(builder, time(builder, cycles)));
        Self {
            running: pair(0.0),
            first: pair(entry),
            surplus: variable(builder, builder.index(0)),
        }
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

    /// The original's time for this run, and the groups'.
    pub fn totals(&self, builder: &Builder) -> [Value; 2] {
        let read = |slot| builder.load(builder.index(0).ty(), slot, None);
        [0, 1].map(|at| {
            builder.arithmetic(Arithmetic::Add, read(self.running[at]), read(self.first[at]))
        })
    }
}

pub fn time(builder: &Builder, cycles: f64) -> Value {
    builder.index((SIXTEENTHS * cycles) as i64)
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
    /// The meters would tell of an inner loop's idle lanes only after it. So the group gives up before,
    /// if it would lose much beside all that is left of the loop, and the groups have no lead.
    pub fn require_quorum(&self, header: usize, mask: Mask) {
        let (frame, builder) = (self.frame, self.builder);
        let is_needed = self.is_first && frame.job.choice.verifies_first;
        let quorum = frame.job.choice.quorums.get(&header).filter(|_| !is_needed);
        let (Some(meters), Some(&quorum)) = (&frame.meters, quorum) else { return };
        let (of, active) = (|how, a, b| builder.arithmetic(how, a, b), self.count_lanes(mask));
        add(builder, meters.surplus, of(Arithmetic::Sub, active, builder.index(quorum)));
        let surplus = builder.load(active.ty(), meters.surplus, None);
        when(builder, builder.at_most(surplus, builder.index(-1 - quorum / 4)), || {
            let idle = of(Arithmetic::Sub, builder.index(quorum), active);
            let loss = of(Arithmetic::Mul, idle, builder.index(RISKED * i64::from(self.lanes)));
            let left = of(Arithmetic::Sub, frame.index(&self.plan.iterations), self.first);
            frame.require(builder.below(loss, of(Arithmetic::Mul, active, left)), 3);
        });
    }

    /// Counts the lanes that reach a guarded block, if it has a meter.
    pub fn meter_block(&self, at: usize, mask: Mask) {
        let has_meter = at != RETRY
            && !self.plan.flow.is_header(at)
            && self.frame.job.choice.times.contains_key(&Some(at));
        if has_meter && self.phase == self.plan.phases.of_entry(at) {
            self.frame.meter(Some(at), [self.count_lanes(mask), self.builder.index(1)]);
        }
    }

    pub fn count_lanes(&self, mask: Mask) -> Value {
        let count =
            |own| self.builder.intrinsic("llvm.ctpop", self.frame.word(), &[self.lane_bits(own)]);
        mask.map_or(self.builder.index(self.lanes.into()), count)
    }
}
