//! Whether the lanes pay: when the loop is compiled, when it starts, and while it runs.

use itertools::Itertools;
use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::Prices;
use crate::loops::emit::is_fallback;
use crate::loops::ir::expr::Condition;
use crate::loops::vectorizer::analysis::forms::is_invariant;
use crate::loops::vectorizer::analysis::{Access, Mode, Pattern, mode};
use crate::loops::vectorizer::tuning::*;

/// The program counts cycles in such parts.
pub const SIXTEENTHS: f64 = 16.0;

/// Among the headers of [`Prices::meters`], this stands for a further pass of a speculative phase.
pub const RETRY: usize = 0;

impl Prices<'_> {
    pub fn is_innermost(&self) -> bool {
        self.plan.flow.headers().next().is_none()
    }

    /// How much faster than modelled the original may well be.
    fn doubt(&self) -> f64 {
        let flow = self.plan.flow;
        let shortness =
            if self.is_innermost() { (SHORT_BODY / self.original()).min(1.0) } else { 0.0 };
        let mut leaves = flow.headers().filter(|&own| flow.is_leaf(own)).peekable();
        let is_served = leaves.peek().is_some() && leaves.all(|own| self.is_served(own));
        1.0 + SERVED_MARGIN * f64::from(is_served)
            + SHORT_MARGIN * shortness
            + FAR_MARGIN * self.far_share()
            + TINY_MARGIN * f64::from(self.has_tiny_steps())
    }

    /// Whether all inner loops only issue a few operations around a branch on data. If that is predicted,
    /// a wide core does them all at once.
    pub fn has_tiny_steps(&self) -> bool {
        let (plan, flow) = (self.plan, self.plan.flow);
        let walks = || vec![false; self.walks.len()];
        let easy = LazyCell::new(|| Self { mispredicts: false, walks: walks(), ..self.clone() });
        let is_tiny = |header: usize| {
            let is_guarded = |at: usize| plan.divergence.has_own_mask[at] && !flow.is_header(at);
            flow.subtree(header).any(|at| flow.loops[at] == Some(header) && is_guarded(at))
                && easy.times(Some(header), None)[0] < TINY_GUARDED_STEP
        };
        !self.is_innermost() && flow.headers().filter(|&own| flow.is_leaf(own)).all(is_tiny)
    }

    /// How much of the original's busiest loop is accesses for which each lane has a line of its own.
    pub(super) fn far_share(&self) -> f64 {
        let (all, flow) = (&self.plan.accesses.all, self.plan.flow);
        let easy = Self {
            waits: false,
            mispredicts: false,
            walks: vec![false; all.len()],
            ..self.clone()
        };
        let own = |header| {
            let count = self.far_accesses().filter(|&each| flow.loops[all[each].at] == header);
            (count.count() as f64, easy.times(header, None)[0])
        };
        let loops = flow.headers().map(Some).chain(self.is_innermost().then_some(None));
        let busiest = loops.map(own).max_by(|a, b| a.1.total_cmp(&b.1));
        busiest.map_or(0.0, |(count, time)| (count.min(1.0) * FAR_STEP / time).min(1.0))
    }

    /// Whether its steps are short, and give each lane a line of its own somewhere.
    pub fn is_gathering(&self) -> bool {
        let easy = Self { waits: false, mispredicts: false, ..self.clone() };
        let steps = self.plan.flow.headers().map(Some).chain([None]);
        self.has_far_accesses()
            && steps.map(|header| easy.times(header, None)[0]).all(|time| time < SHORT_BODY / 2.0)
    }

    /// The tests that no stride is a large power of two, if the lanes would then lose.
    pub fn avoids_conflicts(&self, lanes: u32) -> Vec<Condition> {
        let crowded = Self { conflicts: true, ..self.clone() };
        let stride = |each: usize| match &self.plan.patterns[each] {
            Pattern::Strided(own)
                if is_invariant(own)
                    && self.plan.flow.loops[self.plan.accesses.all[each].at].is_some() =>
            {
                Some(own.clone())
            }
            _ => None,
        };
        let strides = self.far_accesses().filter(|_| crowded.in_lanes(lanes) > self.original());
        let tests =
            strides.filter_map(stride).map(|own| own.modulo(CONFLICTING_STRIDE as i64).at_least(1));
        tests.unique().collect()
    }

    /// Of one lane, if the loops have their usual lengths.
    pub fn private_bytes(&self) -> f64 {
        let (plan, mut most) = (self.plan, FxHashMap::default());
        for access in plan.accesses.all.iter().filter(|own| own.is_write) {
            let stride = super::step(plan, access).and_then(|own| own.as_constant());
            let each = stride.map_or(access.bytes, |own| (own.abs() as i64).min(LINE));
            let bytes =
                plan.flow.around(access.at).map(|at| self.trips(at)).product::<f64>() * each as f64;
            if let Some(array) =
                access.private.filter(|&own| plan.privates[own].bytes.as_constant().is_none())
            {
                let known = most.entry(array).or_insert(0.0);
                *known = bytes.max(*known);
            }
        }
        most.values().sum()
    }

    /// Of the original's time, that in nests which have a polyhedral version.
    pub fn rival_share(&self) -> f64 {
        let (flow, analyses) = (self.plan.flow, self.plan.iteration.analyses);
        let has_version = |header: usize| {
            analyses
                .innermost_loop(flow.blocks[header])
                .is_some_and(|own| is_fallback(analyses, own))
        };
        let time = |header: usize| {
            let runs =
                flow.around(header).map(|own| self.frequencies.scalar[own] * self.trips(own));
            runs.product::<f64>() / self.trips(header) * self.loop_time(header, None)
        };
        let outermost = flow
            .headers()
            .filter(|&own| flow.around(own).filter(|&each| has_version(each)).eq([own]));
        // A nest that has been unrolled is no longer found.
        outermost.map(time).reduce(|a, b| a + b).map_or(1.0, |all| (all / self.original()).min(1.0))
    }

    /// Of the original's time, what LLVM's vector loop takes for its masked gathers and scatters. It runs
    /// all arms of a branch.
    pub fn masked_share(&self) -> f64 {
        let (plan, all) = (self.plan, &self.plan.accesses.all);
        let is_masked = |&each: &usize| !plan.has_all_lanes(all[each].at);
        self.far_accesses().filter(is_masked).count() as f64 * HARDWARE_LANE / self.original()
    }

    pub fn has_far_accesses(&self) -> bool {
        self.far_accesses().next().is_some()
    }

    fn margin(&self) -> f64 {
        let (plan, flow) = (self.plan, self.plan.flow);
        let is_list = |header: usize| plan.divergence.has_own_mask[header] && flow.is_leaf(header);
        let wanders = |(access, pattern): (&Access, &Pattern)| {
            *pattern == Pattern::Scattered
                && access.private.is_none()
                && flow.loops[access.at].is_some_and(is_list)
        };
        let is_gathering = plan.accesses.all.iter().zip(&plan.patterns).any(wanders);
        self.doubt() - 1.0 + if is_gathering { GATHERING_MARGIN } else { MARGIN }
    }

    /// Whether the lanes gather in an inner loop for which LLVM has whole vectors.
    fn gathers_rows(&self) -> bool {
        let (all, loops) = (&self.plan.accesses.all, &self.plan.flow.loops);
        let mut headers = self.far_accesses().filter_map(|each| loops[all[each].at]);
        headers.any(|own| self.is_served(own))
    }

    /// Whether LLVM has whole vectors for an inner loop.
    fn is_served(&self, header: usize) -> bool {
        self.vectorized.contains(&header) && !self.interleaved.contains(&header)
    }

    pub fn is_clear_gain(&self, gain: f64, lanes: u32, is_metered: bool) -> bool {
        // LLVM deletes an empty loop.
        gain >= self.margin()
            && self.original() > LOOP_STEP
            && (!self.is_innermost()
                && self.far_share() <= MOSTLY_FAR
                && !self.gathers_rows()
                && !self.has_tiny_steps()
                || self.keeps_up(lanes, GUARDED) && (is_metered || self.keeps_up(lanes, RARE)))
    }

    /// Whether the lanes do so if all branches are predicted, and guarded code has this weight.
    fn keeps_up(&self, lanes: u32, guarded: f64) -> bool {
        let is_long = self.original() >= SHORT_BODY && self.is_innermost();
        let margin = if is_long { WORST_GAIN } else { self.doubt() };
        let slack = if self.is_innermost() && guarded == RARE { RARE_SLACK } else { 1.0 };
        let easy = self.predicted(guarded);
        (easy.in_lanes(lanes) + MASKED_MARGIN * easy.masked_moves(lanes)) * margin * slack
            < easy.original()
    }

    /// Of one iteration of an innermost loop, the accesses that go lane by lane under a mask. A scalar
    /// original makes the same ones, with no addresses to extract.
    fn masked_moves(&self, lanes: u32) -> f64 {
        let (plan, all) = (self.plan, &self.plan.accesses.all);
        let is_masked = |&each: &usize| {
            plan.is_made(each) && !plan.has_all_lanes(all[each].at) && plan.runs.contains_key(&each)
        };
        let time =
            |each: usize| self.frequencies.group[all[each].at] * self.access(each, lanes, true);
        let is_counted = self.is_innermost() && !self.is_taken;
        (0..all.len()).filter(|_| is_counted).filter(is_masked).map(time).sum::<f64>()
            / f64::from(lanes)
    }

    /// The guarded block that an innermost loop owes its gain to. The lanes that reach it are counted.
    pub fn metered_block(&self, lanes: u32) -> Option<usize> {
        let plan = self.plan;
        let is_guarded = |&at: &usize| {
            plan.divergence.has_own_mask[at] && mode(plan.phases.of_entry(at)) == Mode::Vector
        };
        let is_close = || {
            let rare = self.predicted(RARE);
            rare.in_lanes(lanes) * WORST_GAIN < rare.original()
        };
        let blocks = (1..plan.flow.blocks.len()).filter(is_guarded);
        (self.is_innermost() && !self.keeps_up(lanes, RARE) && is_close())
            .then(|| blocks.max_by(|&a, &b| self.issue(a, None).total_cmp(&self.issue(b, None))))?
    }

    /// The test that the loop and those inside it are long enough to pay for `entry`. With `may_waste`,
    /// the first group runs however few lanes it has.
    pub fn pays_off(&self, lanes: u32, entry: f64, may_waste: bool) -> Condition {
        let ([original, group], width) =
            ([None, Some(lanes)].map(|each| self.formula(None, each)), f64::from(lanes));
        let gain = original.scaled(SIXTEENTHS * width / self.doubt()) - group.scaled(SIXTEENTHS);
        let first = match may_waste {
            true => {
                self.of_first_group().formula(None, Some(lanes)).scaled(SIXTEENTHS * width)
                    - group.scaled(SIXTEENTHS * width / 2.0)
            }
            false => gain.clone() * i128::from(lanes / 2),
        };
        (self.plan.iterations.clone() * gain).at_least(first + (SIXTEENTHS * entry * width) as i128)
    }

    /// See [`Self::overlap`], for each innermost loop inside.
    pub fn overlaps(&self) -> FxHashMap<usize, [i64; 2]> {
        let flow = self.plan.flow;
        let own = |header: usize| {
            let (steps, less) = self.overlap(header, METERED_OVERLAP);
            (header, [steps, (SIXTEENTHS * less / self.speedup(header)) as i64])
        };
        flow.headers().filter(|&header| flow.is_leaf(header)).map(own).collect()
    }

    /// For each inner loop that only some lanes enter, how many must for the vectors to keep up.
    pub fn quorums(&self, lanes: u32) -> FxHashMap<usize, i64> {
        let plan = self.plan;
        let easy = Self { mispredicts: false, ..self.clone() };
        let is_optional =
            |&header: &usize| plan.may_leave_before(header) && !plan.has_all_lanes(header);
        let quorum = |header: usize| {
            (header, (easy.loop_time(header, Some(lanes)) / easy.loop_time(header, None)) as i64)
        };
        plan.flow.headers().filter(is_optional).map(quorum).collect()
    }

    /// What [`Self::steps`] gives, if lanes may wait for each other, guess, or skip what they gain by.
    pub fn meters(&self, lanes: u32, block: Option<usize>) -> FxHashMap<Option<usize>, [i64; 2]> {
        let plan = self.plan;
        let guesses = plan.phases.has(Mode::Speculative)
            || plan.patterns.iter().any(|own| own.follows_data(&plan.forms));
        if !guesses
            && block.is_none()
            && plan.flow.headers().all(|header| plan.has_all_lanes(header))
        {
            return FxHashMap::default();
        }
        let margin = |original: f64| match self.is_innermost() {
            true => self.margin(),
            false => 1.0 + SHORT_MARGIN * (TINY_STEP / original).min(1.0),
        };
        let whole = |(header, [original, own]): (_, [f64; 2])| {
            (header, [original / margin(original), own].map(|time| (SIXTEENTHS * time) as i64))
        };
        let rare = block.map(|_| self.predicted(RARE));
        let block =
            block.map(|at| (Some(at), [None, Some(lanes)].map(|each| self.issue(at, each))));
        let steps = rare.as_ref().unwrap_or(self).steps(lanes).chain(block);
        steps.chain([(Some(RETRY), [0.0, FURTHER_PASS])]).map(whole).collect()
    }
}
