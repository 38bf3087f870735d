//! One group of iterations: its phases in turn, and what it hands on to the next.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::{Frame, variable, when};
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Value};
use crate::loops::emit;
use crate::loops::vectorizer::analysis::forms::Address;
use crate::loops::vectorizer::analysis::{Mode, Plan, Recurrence, mode};
use crate::loops::vectorizer::cost::payoff::RETRY;

pub struct Group<'g> {
    pub frame: &'g Frame<'g>,
    pub plan: &'g Plan<'g>,
    pub builder: &'g Builder,
    pub lanes: u32,
    /// The number of its first iteration.
    pub first: Value,
    /// Whether it is the first, which may not fill all lanes.
    pub is_first: bool,
    pub phase: usize,
    /// In a serial phase, the lane whose scalar code this is.
    pub lane: Option<u32>,
    /// What this pass over the blocks has computed.
    pub values: FxHashMap<Value, Value>,
    /// Slots with what earlier phases have.
    pub exports: IndexMap<Value, Value>,
    /// Slots for this pass: for each phi, and for how each block is reached.
    pub incoming: FxHashMap<Value, Value>,
    pub arrivals: FxHashMap<usize, Value>,
    /// Slots with the lanes that have left an inner loop to a block.
    pub departures: FxHashMap<usize, Value>,
    pub counters: FxHashMap<usize, Value>,
    /// Of the blocks that this pass has reached.
    pub masks: FxHashMap<usize, Mask>,
    /// Each lane's address under this block's mask, for loads and for stores.
    pub addresses: IndexMap<(Address, bool), Vec<Value>>,
    /// The values that are a NaN wherever a mask is not set.
    pub silent: FxHashSet<(Value, Value)>,
}

/// A value that is another's from the iteration before.
#[derive(Clone, Copy)]
pub struct Delay {
    pub own: Value,
    pub next: Value,
    /// In the first lane.
    pub before: Value,
    /// A slot with it in a serial phase, and after a scan.
    pub running: Value,
    /// One with it between groups.
    pub slot: Value,
}

impl<'g> Group<'g> {
    fn new(frame: &'g Frame<'g>, first: Value, is_first: bool) -> Self {
        Self {
            frame,
            plan: frame.plan,
            builder: frame.builder,
            lanes: frame.lanes,
            first,
            is_first,
            phase: 0,
            lane: None,
            values: FxHashMap::default(),
            exports: IndexMap::new(),
            incoming: FxHashMap::default(),
            arrivals: FxHashMap::default(),
            departures: FxHashMap::default(),
            counters: FxHashMap::default(),
            masks: FxHashMap::default(),
            silent: FxHashSet::default(),
            addresses: IndexMap::new(),
        }
    }

    /// Makes the first iteration's forwarded loads.
    pub fn preload(frame: &'g Frame<'g>) {
        let (plan, builder) = (frame.plan, frame.builder);
        let group = Self::new(frame, builder.index(0), true);
        for (own, &slot) in plan.forwarded.keys().zip(&frame.forwarded) {
            let load = own.as_instruction().expect("it is a load");
            let pointer =
                group.pointer(&plan.accesses.all[plan.accesses.numbers[&load]].address, 0);
            builder.store(builder.load(own.ty(), pointer, Some(load.alignment())), slot, None);
        }
    }

    /// With the number of `active` lanes, if it is the first.
    pub fn emit(frame: &'g Frame<'g>, first: Value, active: Option<Value>) {
        let (plan, builder, lanes) = (frame.plan, frame.builder, frame.lanes);
        let mut group = Self::new(frame, first, active.is_some());
        let count = active.unwrap_or(builder.index(lanes.into()));
        let mask = active.map(|active| group.first_lanes(active));
        group.start();
        group.inspect(count);
        let delay = |[own, next]: [Value; 2]| {
            let slot = match plan.forwarded.get_index_of(&own) {
                Some(number) => frame.forwarded[number],
                None => frame.phis[plan.iteration.phi_number(own).expect("it is a phi")],
            };
            let before = builder.load(own.ty(), slot, None);
            Delay { own, next, before, running: variable(builder, before), slot }
        };
        let delays = Vec::from_iter(plan.delayed().into_iter().map(delay));
        for &phase in &plan.phases.all {
            group.phase = phase;
            group.values.clear();
            if mode(phase) != Mode::Serial {
                group.recall();
            }
            let own = Vec::from_iter(
                delays.iter().copied().filter(|each| plan.phases.of(each.own) == phase),
            );
            match mode(phase) {
                Mode::Vector => {
                    (0..plan.recurrences.len())
                        .filter(|_| phase == 0)
                        .for_each(|number| group.start_phi(number));
                    own.iter().for_each(|each| {
                        group.define(each.own, group.shifted(each, group.wide(each.next)))
                    });
                    group.pass(mask);
                }
                Mode::Scan => group.scan(&own, count, mask),
                Mode::Speculative => {
                    let is_unsettled = match own.first().and_then(|each| plan.ramps.get(&each.own))
                    {
                        Some(ramp) => group.climb(&own[0], ramp, count, mask),
                        None => group.speculate(&own, mask),
                    };
                    when(builder, is_unsettled, || {
                        frame.meter(
                            Some(RETRY),
                            [builder.index(0), builder.index((lanes / 2).into())],
                        );
                        group.serially(&own, active);
                    });
                }
                Mode::Serial => {
                    when(builder, group.has_terms(&own), || group.serially(&own, active))
                }
            }
        }
        group.commit(&delays, count, mask);
    }

    fn start(&mut self) {
        let (frame, builder) = (self.frame, self.builder);
        frame.log.as_ref().inspect(|log| log.clear(builder));
        if let Some([codes, before]) = frame.errno {
            let word = builder.module.integer_type(32);
            builder.store(word.vector(self.lanes).zero(), codes, None);
            builder.store(builder.load(word, emit::errno(builder), None), before, None);
        }
        let (plan, flow) = (self.plan, self.plan.flow);
        if plan.phases.all.len() == 1 {
            return;
        }
        let outermost = || (0..flow.blocks.len()).filter(|&at| flow.loops[at].is_none());
        let values = outermost().flat_map(|at| plan.instructions(at)).map(|each| each.value());
        for value in values
            .chain(plan.iteration.phis())
            .chain(plan.forwarded.keys().copied())
            .filter(|each| !each.ty().is_void())
        {
            self.exports.insert(value, variable(builder, self.type_of(value).zero()));
        }
        for exit in outermost().filter(|&at| !flow.is_outermost(at)) {
            self.departures.insert(exit, variable(builder, self.mask_type().zero()));
        }
    }

    /// Loads what earlier phases have computed.
    fn recall(&mut self) {
        for (&value, &slot) in
            self.exports.iter().filter(|(each, _)| self.plan.phases.of(**each) < self.phase)
        {
            self.values.insert(value, self.builder.load(self.type_of(value), slot, None));
        }
    }

    /// An induction or a reduction.
    fn start_phi(&mut self, number: usize) {
        let (builder, phi, slot) =
            (self.builder, self.plan.iteration.phis()[number], self.frame.phis[number]);
        let before = || builder.load(phi.ty(), slot, None);
        let lanes = match &self.plan.recurrences[number] {
            Recurrence::Induction(step) if phi.ty().address_space().is_some() => {
                builder.offset(before(), self.steps(builder.index(0), self.frame.index(step)))
            }
            Recurrence::Induction(step) => {
                self.steps(before(), builder.resize(self.frame.index(step), phi.ty()))
            }
            Recurrence::Reduction(_) | Recurrence::Extremum(_) => {
                self.masked(self.frame.lanes_of(number))
            }
            Recurrence::Carried | Recurrence::Sum(_) => return,
        };
        self.define(phi, lanes);
    }

    fn commit(&mut self, delays: &[Delay], count: Value, mask: Mask) {
        let (frame, plan, builder) = (self.frame, self.plan, self.builder);
        builder.locate_at(frame.lines.of(None));
        let last = builder.arithmetic(Arithmetic::Sub, count, builder.index(1));
        let in_last_lane = |value: Value| match plan.divergence.varies(value) {
            true => self.element(self.get(value), last, value.ty()),
            false => self.get(value),
        };
        for (number, phi) in plan.iteration.phis().into_iter().enumerate() {
            let (slot, next) = (frame.phis[number], plan.outputs.next[number]);
            let value = match &plan.recurrences[number] {
                Recurrence::Induction(step) => frame.advanced(number, step, count),
                Recurrence::Sum(_) => continue,
                Recurrence::Reduction(_) | Recurrence::Extremum(_) => {
                    self.keep_lanes(number, mask);
                    continue;
                }
                Recurrence::Carried if delays.iter().any(|each| each.own == phi) => continue,
                Recurrence::Carried => in_last_lane(next),
            };
            builder.store(value, slot, None);
        }
        for &Delay { own, next, running, slot, .. } in delays {
            let value = match mode(plan.phases.of(own)) {
                Mode::Serial | Mode::Scan => builder.load(own.ty(), running, None),
                _ if plan.ramps.contains_key(&own) => builder.load(own.ty(), running, None),
                _ => in_last_lane(next),
            };
            builder.store(value, slot, None);
        }
        for (&result, &slot) in plan.outputs.results.iter().zip(&frame.results) {
            if !plan.outputs.next.contains(&result) {
                builder.store(in_last_lane(result), slot, None);
            }
        }
        if let Some([codes, before]) = frame.errno {
            let word = builder.module.integer_type(32);
            let (codes, errno) =
                (builder.load(word.vector(self.lanes), codes, None), emit::errno(builder));
            let before = builder.load(word, before, None);
            builder.store(before, errno, None);
            when(builder, builder.any(builder.not(builder.is_null(codes))), || {
                let all = (0..self.lanes).map(|lane| builder.lane(codes, lane));
                builder.store(
                    all.fold(before, |code, own| builder.select(builder.is_null(own), code, own)),
                    errno,
                    None,
                );
            });
        }
        self.add_terms(count);
        frame.copy_back_unsteady();
    }
}
