//! Schedules the outermost loops in their order. Each base of a nest is searched, and the cheapest
//! is taken. Then the nest may be fused with the one before it.

use std::collections::BTreeSet;

use super::changes::Change;
use super::cost::profile::Profile;
use super::cost::scope::Scope;
use super::cost::tuning::{MARGIN, MIN_FUSED_ROW, MIN_TILED_WORK, TIE};
use super::orders::Search;
use super::recipes::{self, Base, fusion, threads, time_tiling};
use super::setting::Setting;
use super::summary::{self, Demand};
use super::{cost, recipes::kinds};
use crate::loops::ir::text::ScheduleText;
use crate::loops::ir::{LoopId, Machine, Schedule};
use crate::loops::rejection::Result;
use crate::loops::{limits, transform};
use crate::options::Feature;

pub struct Choice {
    pub schedule: Schedule,
    /// The price of the source's order over that of this one.
    pub gain: f64,
    /// The outermost loops whose order is not the source's.
    pub changed: Vec<ChangedNest>,
}

pub struct ChangedNest {
    /// Several, if they are fused.
    pub outermost: BTreeSet<LoopId>,
    pub changes: Vec<Change>,
    pub demand: Demand,
    /// Whether its outermost loop still stands around all of its body.
    pub keeps_outermost: bool,
}

/// A nest with one of its schedules.
struct Candidate {
    profile: Profile,
    schedule: Schedule,
    cycles: f64,
    changes: Vec<Change>,
    demand: Demand,
}

struct ScheduledNest {
    /// The source's schedule, or the fusion of several.
    source: Schedule,
    best: Candidate,
}

/// `is_obstructed` says that LLVM will leave the original's loops scalar.
pub fn choose(setting: &Setting, is_obstructed: bool) -> Result<Choice> {
    let (source, mut nests) = (Schedule::of(setting.scop), Vec::<ScheduledNest>::new());
    let is_loop = |part: &Schedule| matches!(part, Schedule::Band(..));
    for parts in source.parts().chunk_by(|a, b| !is_loop(a) && !is_loop(b)) {
        let mut source = Schedule::sequence(parts.to_vec());
        if source.slices().iter().map(|slice| slice.stores.len()).sum::<usize>()
            <= limits::SPLIT_STORES
        {
            source = transform::split_bodies(&source);
        }
        let mut nest = ScheduledNest { best: setting.cheapest(&source)?, source };
        if let Some(both) =
            nests.last().map(|before| setting.fused(before, &nest)).transpose()?.flatten()
        {
            nests.pop();
            nest = both;
        }
        nests.push(nest);
    }
    let profile = Profile::of(setting, &source, None)?;
    let before = cost::price(&profile, setting.machine, &source, &Scope::default());
    let gain = before / nests.iter().map(|nest| nest.best.cycles).sum::<f64>();
    let (mut schedules, mut changed) = (Vec::new(), Vec::new());
    for ScheduledNest { source, best } in nests {
        let Candidate { schedule, changes, demand, .. } = setting.finished(best, is_obstructed);
        let loops = source
            .slices()
            .into_iter()
            .filter_map(|each| setting.scop.statement(each.statement).loops.first());
        let outermost: BTreeSet<LoopId> = loops.copied().collect();
        let keeps_outermost = outermost.len() == 1 && summary::keeps_outermost(&source, &schedule);
        changed.extend((!changes.is_empty()).then_some(ChangedNest {
            outermost,
            changes,
            demand,
            keeps_outermost,
        }));
        schedules.push(transform::join_bodies(&schedule));
    }
    Ok(Choice { schedule: Schedule::sequence(schedules), gain, changed })
}

impl Setting<'_, '_> {
    fn cheapest(&self, source: &Schedule) -> Result<Candidate> {
        let own = recipes::simplified(self, source)?;
        let mut best = self.searched(&own)?;
        let margin = if best.changes.is_empty() && !self.options.force { MARGIN } else { TIE };
        let to_beat = best.cycles / margin;
        if let Some(tiled) = self.tiled_in_time(source)? {
            if self.options.force {
                return Ok(tiled);
            }
            // Its gain is in traffic from memory, which the model prices as if it came from a cache.
            best = if tiled.cycles * TIE * TIE < best.cycles { tiled } else { best };
        }
        for base in recipes::bases(self, &own)? {
            let other = self.searched(&base)?;
            if other.cycles < to_beat.min(best.cycles / TIE.sqrt()) {
                best = other;
            }
        }
        Ok(best)
    }

    fn searched(&self, base: &Base) -> Result<Candidate> {
        let (profile, scope) = (Profile::of(self, &base.schedule, None)?, Scope::default());
        let schedule = Search::new(self, &profile).best(&base.schedule, &scope);
        let cycles = cost::price(&profile, self.machine, &schedule, &scope);
        tracing::debug!(cycles, ?base.changes, "searched\n{}", ScheduleText(self.scop, &schedule));
        let changes = [base.changes.clone(), summary::changes(&profile, &schedule)].concat();
        Ok(Candidate {
            demand: summary::demand(&profile, &schedule),
            profile,
            schedule,
            cycles,
            changes,
        })
    }

    /// It runs only on large grids. So it is priced on one, and that price is scaled like the
    /// source's.
    fn tiled_in_time(&self, source: &Schedule) -> Result<Option<Candidate>> {
        let Some(tiling) = time_tiling::tile(self, source)? else { return Ok(None) };
        let priced = |base, schedule, grid| {
            let profile = Profile::of(self, base, grid)?;
            Result::Ok((cost::price(&profile, self.machine, schedule, &Scope::default()), profile))
        };
        let (cycles, profile) = priced(&tiling.skewed, &tiling.tiled, Some(tiling.grid))?;
        let cycles =
            cycles * priced(source, source, None)?.0 / priced(source, source, Some(tiling.grid))?.0;
        tracing::debug!(cycles, "tiled in time\n{}", ScheduleText(self.scop, &tiling.tiled));
        let (schedule, changes) = (tiling.tiled, vec![Change::TiledInTime]);
        Ok(Some(Candidate { profile, schedule, cycles, changes, demand: tiling.demand }))
    }

    fn fused(
        &self,
        first: &ScheduledNest,
        second: &ScheduledNest,
    ) -> Result<Option<ScheduledNest>> {
        if !self.allows(Feature::Fusion) {
            return Ok(None);
        }
        let Some(source) = fusion::outermost(self, &first.source, &second.source)? else {
            return Ok(None);
        };
        let own = Base { schedule: source.clone(), changes: vec![Change::Fused] };
        let mut best = self.searched(&own)?;
        for base in recipes::with_locality(self, &own)? {
            let other = self.searched(&base)?;
            best = if other.cycles * TIE < best.cycles { other } else { best };
        }
        // By themselves, the nests may have gained at smaller sizes.
        let is_local = |change: &Change| matches!(change, Change::Fused | Change::Contracted);
        if first.best.changes.iter().chain(&second.best.changes).all(is_local) {
            best.demand.products[0].1 = MIN_TILED_WORK;
            let all = &best.demand.products[0].0;
            best.demand.products.push((all[all.len().min(2) - 1..].to_vec(), MIN_FUSED_ROW));
        }
        Ok((best.cycles * TIE < first.best.cycles + second.best.cycles)
            .then_some(ScheduledNest { source, best }))
    }

    /// Adds the gains that leave the order as it is.
    fn finished(&self, mut own: Candidate, is_obstructed: bool) -> Candidate {
        let scope = Scope::default();
        if own.changes.is_empty() && is_obstructed {
            let scalar = Machine { loop_vector_bytes: 0, ..self.machine };
            if cost::price(&own.profile, scalar, &own.schedule, &scope) > MARGIN * own.cycles {
                own.changes.push(Change::Cleared);
            }
        }
        own.schedule = kinds::mark_parallel(&own.profile, &own.schedule, &scope);
        if let Some(shared) = self
            .options
            .threads
            .then(|| threads::share(self, &own.profile, &own.schedule))
            .flatten()
        {
            own.schedule = shared;
            own.changes.push(Change::Shared);
        }
        own
    }
}
