//! The cycles of one load or store in lanes.

use super::Prices;
use crate::loops::vectorizer::analysis::{Pattern, dense_factor, pieces};
use crate::loops::vectorizer::tuning::*;

impl Prices<'_> {
    /// The numbers of the accesses for which each lane has a line of its own.
    pub(super) fn far_accesses(&self) -> impl Iterator<Item = usize> {
        let plan = self.plan;
        (0..plan.accesses.all.len()).filter(move |&each| {
            let is_far = match &plan.patterns[each] {
                Pattern::Strided(own) => {
                    own.as_constant().is_none_or(|own| own.abs() > LINE.into())
                }
                pattern => *pattern == Pattern::Scattered,
            };
            is_far && plan.is_made(each) && plan.accesses.all[each].private.is_none()
        })
    }

    pub(super) fn access(&self, number: usize, lanes: u32, is_masked: bool) -> f64 {
        let (plan, count) = (self.plan, f64::from(lanes));
        let (access, pattern) = (&plan.accesses.all[number], &plan.patterns[number]);
        let registers = self.registers(access.ty, lanes);
        let whole = registers * if access.is_write { STORE.max(1.0) } else { LOAD };
        let addresses = match (is_masked, pattern) {
            (false, Pattern::Strided(_)) => 0.0,
            _ if self.followers.contains(&number) => 0.0,
            _ => count * if is_masked { MASKED_ADDRESS } else { LANE_ADDRESS },
        };
        let walks = if self.walks[number] { COLUMN_WALK } else { 0.0 };
        let row = plan.banded.map_or(walks * (ROW_START + 0.5 * registers), |_| 0.0);
        let each =
            |pieces: f64| count * pieces * if access.is_write { LANE_STORE } else { LANE_LOAD };
        let one_by_one = each(1.0) + addresses + count * walks;
        let watch = plan.watches.get(&number).map_or(0.0, |watch| {
            let ranges = (watch.forbidden.len() + usize::from(watch.allowed.is_some())) as f64;
            1.0 + ranges
                * if *pattern == Pattern::Uniform { 1.0 } else { self.registers_of(8, lanes) }
        });
        let is_native = self.machine.masked_bytes.is_some_and(|least| access.bytes >= least);
        let own = match (access.private, pattern) {
            (Some(array), _) => {
                let is_tracked = access.is_tracked && (self.is_first || !plan.is_steady(array));
                let pieces = (access.bytes / plan.privates[array].granule) as f64;
                let once = if *pattern == Pattern::Uniform {
                    whole * if is_masked && access.is_write { 1.5 } else { 1.0 }
                } else {
                    one_by_one
                };
                pieces * once * if is_tracked { TRACKING } else { 1.0 }
            }
            (_, Pattern::Uniform) if !access.is_write || !is_masked => 1.0,
            (_, Pattern::MostlyContiguous(slopes)) => {
                let tests = if self.followers.contains(&number) { 0 } else { slopes.len() };
                0.2 * one_by_one + whole + 1.0 + 1.5 * tests as f64 * self.registers_of(8, lanes)
            }
            (_, Pattern::Packed) => 4.0 * whole,
            (_, Pattern::Chosen(all)) => all.len() as f64 * 1.5 * whole + row,
            _ if pattern.direction(access.bytes).is_some() => match (is_masked, is_native) {
                (true, _) if plan.covers.contains_key(&number) => 2.0 * whole + 1.0,
                (false, _) => whole + row,
                (true, true) if access.is_write && !self.target.has_x86_feature("avx512f") => {
                    MASKED_STORE * registers
                }
                (true, true) => 2.0 * whole,
                (true, false) => {
                    let partial = 1.0 - self.active_share(access.at).powi(2);
                    whole + 1.0 + partial.max(0.25) * (each(1.0) + count * MASKED_ADDRESS)
                }
            },
            _ => match plan.runs.get(&number) {
                Some(run) => {
                    let length = run.elements.len();
                    let stride = if let Pattern::Strided(stride) = pattern {
                        stride.as_constant()
                    } else {
                        None
                    };
                    match dense_factor(stride, access.bytes, length, !access.is_write)
                        .filter(|_| !is_masked)
                    {
                        Some(factor) => factor as f64 * (whole + registers * length as f64 * 0.5),
                        None => {
                            let all = pieces(length, access.bytes);
                            let shuffles: f64 = all
                                .iter()
                                .map(|piece| piece.len() as f64 * f64::from(piece.len().ilog2()))
                                .sum();
                            each(all.len() as f64)
                                + addresses
                                + if stride.is_some_and(|own| own.abs() <= LINE.into()) {
                                    row
                                } else {
                                    count * walks
                                }
                                + 0.5 * shuffles * registers
                        }
                    }
                }
                None if *pattern == Pattern::Uniform => one_by_one,
                None => 0.0,
            },
        };
        let is_behind =
            |&[store, load]: &[usize; 2]| load == number && plan.accesses.all[store].is_write;
        // The processor forwards nothing from a masked store to the next step's load.
        let is_unforwarded = is_masked
            && self.chained.contains(&access.instruction)
            && super::step(plan, access).is_some_and(|own| !own.is_zero());
        let stalls =
            !access.is_write && (is_unforwarded || plan.dependences.orders.iter().any(is_behind));
        let entries = if pattern.direction(access.bytes).is_some() { 1.0 } else { count };
        let log = if self.logged.contains(&number) { LOGGED * entries } else { 0.0 };
        let is_evicted = self.conflicts
            && matches!(pattern, Pattern::Strided(stride) if stride.as_constant().is_none_or(|own| own % CONFLICTING_STRIDE == 0))
            && plan.flow.loops[access.at].is_some();
        let misses = if is_evicted {
            count * CONFLICT * if access.is_write { 2.0 } else { 1.0 }
        } else {
            0.0
        };
        own + misses + watch + log + if stalls { STALL } else { 0.0 }
    }
}
