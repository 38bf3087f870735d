//! Adds up the modelled time of the groups, and what the original would have taken for their iterations.
//! Where lanes diverge so much, or guesses fail so often, that the original is ahead, it takes over.

use super::function::{Frame, variable, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Value};
use crate::loops::vectorizer::tuning::TOLERATED_LOSS;

/// Slots with the original's time, and with the groups'.
pub struct Meters([Value; 2]);

impl Meters {
    pub fn new(builder: &Builder) -> Self {
        Self([0; 2].map(|zero| variable(builder, builder.index(zero))))
    }
}

pub fn add(builder: &Builder, slot: Value, amount: Value) {
    let sum = builder.arithmetic(Arithmetic::Add, builder.load(amount.ty(), slot, None), amount);
    builder.store(sum, slot, None);
}

impl Frame<'_> {
    /// For some steps of an inner loop, or of the groups: of all lanes together, and of the vectors.
    pub fn meter(&self, header: Option<usize>, steps: [Value; 2]) {
        let (builder, Some(Meters(slots))) = (self.builder, &self.meters) else { return };
        for ((&slot, steps), time) in slots.iter().zip(steps).zip(self.job.choice.times[&header]) {
            add(builder, slot, builder.arithmetic(Arithmetic::Mul, steps, builder.index(time)));
        }
    }

    /// Leaves the groups once they have lost a share of what the whole loop is likely to take.
    pub fn stop_if_behind(&self, done: Value, count: Value, stop: impl FnOnce(Value)) {
        let (builder, Some(Meters(slots))) = (self.builder, &self.meters) else { return };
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
