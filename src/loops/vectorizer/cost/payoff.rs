//! Whether the lanes pay: when the loop is compiled, when it starts, and while it runs.

use rustc_hash::FxHashMap;

use super::Prices;
use crate::loops::ir::expr::Condition;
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
        let shortness =
            if self.is_innermost() { (SHORT_BODY / self.original()).min(1.0) } else { 0.0 };
        1.0 + SHORT_MARGIN * shortness
    }

    fn margin(&self) -> f64 {
        let (plan, flow) = (self.plan, self.plan.flow);
        let is_list = |header: usize| {
            plan.divergence.has_own_mask[header]
                && !flow.subtree(header).skip(1).any(|at| flow.is_header(at))
        };
        let wanders = |(access, pattern): (&Access, &Pattern)| {
            *pattern == Pattern::Scattered
                && access.private.is_none()
                && flow.loops[access.at].is_some_and(is_list)
        };
        let is_gathering = plan.accesses.all.iter().zip(&plan.patterns).any(wanders);
        self.doubt() - 1.0 + if is_gathering { GATHERING_MARGIN } else { MARGIN }
    }

    pub fn is_clear_gain(&self, gain: f64, lanes: u32) -> bool {
        let least = if self.original() < SHORT_BODY { self.doubt() } else { WORST_GAIN };
        gain >= self.margin() && (!self.is_innermost() || self.is_robust(lanes, least))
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

    /// What [`Self::steps`] gives, if lanes may wait for each other, or guess.
    pub fn meters(&self, lanes: u32) -> FxHashMap<Option<usize>, [i64; 2]> {
        let plan = self.plan;
        let guesses = plan.phases.all.iter().any(|&phase| mode(phase) == Mode::Speculative);
        if !guesses && plan.flow.headers().all(|header| plan.has_all_lanes(header)) {
            return FxHashMap::default();
        }
        let margin = if self.is_innermost() { self.margin() } else { 1.0 };
        let whole = |(header, [original, own]): (_, [f64; 2])| {
            (header, [original / margin, own].map(|time| (SIXTEENTHS * time) as i64))
        };
        self.steps(lanes).chain([(Some(RETRY), [0.0, FURTHER_PASS])]).map(whole).collect()
    }
}
