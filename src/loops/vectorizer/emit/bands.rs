//! Tiles a nest that walks down columns: all groups take a few steps of the inner loop, and then the
//! next few. Each row is then read from end to end.

use super::function::{Frame, variable};
use super::group::Group;
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::loops::vectorizer::analysis::Plan;
use crate::loops::vectorizer::tuning::BAND;

pub struct Bands {
    /// Slots for the inner loop's counter and its phis: at the start of this band, and of the next.
    states: Vec<[Value; 2]>,
    phis: Vec<Value>,
    has_next: Value,
}

impl Bands {
    pub fn new(builder: &Builder, plan: &Plan, header: usize) -> Self {
        let phis = plan.flow.blocks[header].phis().map(Instruction::value);
        let phis = Vec::from_iter(phis.filter(|phi| plan.needed.contains(phi)));
        let zeros = [builder.index(0)].into_iter().chain(phis.iter().map(|phi| phi.ty().zero()));
        let states = zeros.map(|zero| [zero; 2].map(|zero| variable(builder, zero))).collect();
        Self { states, phis, has_next: builder.slot(builder.module.integer_type(1)) }
    }
}

fn copy(builder: &Builder, from: Value, to: Value) {
    builder.store(read(builder, from), to, None);
}

fn read(builder: &Builder, slot: Value) -> Value {
    builder.load(slot.as_instruction().expect("it is a slot").slot_type(), slot, None)
}

impl Frame<'_> {
    pub fn in_bands(&self, run_groups: impl FnOnce()) {
        let (builder, Some(bands)) = (self.builder, &self.bands) else { return run_groups() };
        let initial = Vec::from_iter(self.phis.iter().map(|&slot| read(builder, slot)));
        let [start, after] = ["band", "after"].map(|name| builder.new_block(name));
        builder.jump(start);
        builder.move_to(start);
        initial.iter().zip(&self.phis).for_each(|(&value, &slot)| builder.store(value, slot, None));
        builder.store(builder.boolean(false), bands.has_next, None);
        run_groups();
        bands.states.iter().for_each(|&[own, next]| copy(builder, next, own));
        builder.branch(read(builder, bands.has_next), start, after);
        builder.move_to(after);
    }
}

impl Group<'_> {
    /// Comes before the inner loop. Returns the first value of its counter.
    pub fn enter_band(&self) -> Value {
        let (builder, Some(bands)) = (self.builder, &self.frame.bands) else {
            return self.builder.index(0);
        };
        let counter = read(builder, bands.states[0][0]);
        for (phi, &[own, _]) in bands.phis.iter().zip(&bands.states[1..]) {
            let (slot, is_first) = (self.incoming[phi], builder.is_null(counter));
            builder.store(
                builder.select(is_first, read(builder, slot), read(builder, own)),
                slot,
                None,
            );
        }
        counter
    }

    /// Comes after each step. Returns whether the group takes another.
    pub fn stays_in_band(&self, steps: Value, again: Value) -> Value {
        let (builder, Some(bands)) = (self.builder, &self.frame.bands) else { return again };
        builder.store(again, bands.has_next, None);
        builder.store(steps, bands.states[0][1], None);
        bands
            .phis
            .iter()
            .zip(&bands.states[1..])
            .for_each(|(phi, &[_, next])| copy(builder, self.incoming[phi], next));
        let is_last =
            builder.is_null(builder.arithmetic(Arithmetic::And, steps, builder.index(BAND - 1)));
        builder.arithmetic(Arithmetic::And, again, builder.not(is_last))
    }
}
