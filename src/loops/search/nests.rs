//! Schedules the outermost loops in their order. Each base of a nest is searched, and the cheapest
//! is taken. Then the nest may be fused with the one before it.

use std::collections::BTreeSet;

use super::changes::Change;
use super::cost::profile::Profile;
use super::cost::scope::Scope;
use super::cost::shape::Shape;
use super::cost::tuning::{
    IN_STRIPS, MARGIN, MIN_FUSED_ROW, MIN_TILED_WORK, NARROW_TRANSPOSES, REORDERED, TIE,
};
use super::cost::work::Work;
use super::orders::Search;
use super::recipes::{self, Base, fusion, threads, time_tiling};
use super::setting::Setting;
use super::summary::{self, Demand};
use super::{cost, recipes::kinds};
use crate::loops::ir::text::ScheduleText;
use crate::loops::ir::{LoopId, Machine, Mapping, Schedule, Scop};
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
    /// Whether its outermost loop still stands around all of its body.
    pub keeps_outermost: bool,
}

/// A nest with one of its schedules.
#[derive(Clone)]
pub struct Candidate {
    base: Base,
    profile: Profile,
    pub schedule: Schedule,
    cycles: f64,
    pub changes: Vec<Change>,
    /// The sizes that it needs, if the cost model cannot tell.
    pub demand: Option<Demand>,
    /// Over the original, at nominal sizes.
    pub gain: f64,
}

pub struct ScheduledNest {
    /// The source's schedule, or the fusion of several.
    source: Schedule,
    /// The source's parts, as they are.
    parts: Vec<Schedule>,
    pub original: Profile,
    /// The best order of the source's own loops.
    own: Candidate,
    pub best: Candidate,
}

/// The outermost loops of a SCoP, each scheduled for nominal sizes.
pub struct Nests {
    pub all: Vec<ScheduledNest>,
    /// What LLVM has for the original.
    original: Machine,
}

impl Candidate {
    pub fn price_for(&mut self, machine: Machine, shape: &Shape) -> f64 {
        self.profile.resize(shape);
        let correction = |change: &Change| match change {
            Change::Jammed(_) => IN_STRIPS,
            Change::Interchanged | Change::Tiled => REORDERED,
            _ => 1.0,
        };
        let correction = self.changes.iter().map(correction).fold(1.0, f64::max);
        let has_lanes = |change: &Change| {
            matches!(change, Change::Jammed(_) | Change::Kernel { packed: ..2, .. })
        };
        let mut streams = self.profile.works().iter().flat_map(Work::streams);
        let is_narrow = streams.any(|own| own.bytes < 4.0 && own.varies.count() > 1);
        let narrow =
            if is_narrow && self.changes.iter().any(has_lanes) { NARROW_TRANSPOSES } else { 1.0 };
        correction * narrow * cost::price(&self.profile, machine, &self.schedule, &Scope::default())
    }

    /// Whether all that it gains is reuse between adjacent loops.
    fn is_local(&self) -> bool {
        self.changes.iter().all(|change| matches!(change, Change::Fused | Change::Contracted))
    }

    /// Fused loops take turns, and each turn starts its streams anew.
    fn demand_long_rows(&mut self, scop: &Scop) {
        let Some(Demand { products, .. }) = &mut self.demand else { return };
        products[0].1 = MIN_TILED_WORK;
        let (all, fused) = (&products[0].0, fusion::depth(scop, &self.base.schedule).max(1));
        products.push((all[fused.min(all.len() - 1)..].to_vec(), MIN_FUSED_ROW));
    }

    pub fn needs_scratch(&self) -> bool {
        let is_buffer = |own: &Mapping| !matches!(own, Mapping::Promoted | Mapping::Element { .. });
        self.schedule.leaves().iter().any(|leaf| leaf.mappings().any(is_buffer))
    }
}

impl Nests {
    pub fn schedule(setting: &Setting, original: Machine) -> Result<Self> {
        let (source, mut all) = (Schedule::of(setting.scop), Vec::<ScheduledNest>::new());
        let is_loop = |part: &Schedule| matches!(part, Schedule::Band(..));
        for parts in source.parts().chunk_by(|a, b| !is_loop(a) && !is_loop(b)) {
            let mut source = Schedule::sequence(parts.to_vec());
            let original = Profile::of(setting, &source, None)?;
            if source.slices().iter().map(|slice| slice.stores.len()).sum::<usize>()
                <= limits::SPLIT_STORES
            {
                source = transform::split_bodies(&source);
            }
            let [own, best] = setting.cheapest(&source)?;
            let mut nest = ScheduledNest { source, parts: parts.to_vec(), original, own, best };
            if let Some(both) =
                all.last().map(|before| setting.fused(before, &nest)).transpose()?.flatten()
            {
                all.pop();
                nest = both;
            }
            all.push(nest);
        }
        for nest in &mut all {
            nest.best = setting.finished(nest.best.clone(), original);
            nest.best.gain = nest.price(&nest.original, original) / nest.best.cycles;
        }
        Ok(Self { all, original })
    }

    /// Prepares the prices for other shapes.
    pub fn measure(&mut self, setting: &Setting) -> Result<()> {
        for nest in &mut self.all {
            nest.original.measure(setting, &Schedule::sequence(nest.parts.clone()))?;
            nest.original.is_original = true;
            for each in
                [&mut nest.own, &mut nest.best].into_iter().filter(|own| own.demand.is_none())
            {
                each.profile.measure(setting, &each.base.schedule)?;
            }
        }
        Ok(())
    }

    /// Given a profile like each nest's `original`.
    pub fn original_prices(&self, profiles: &[Profile]) -> Vec<f64> {
        self.all.iter().zip(profiles).map(|(nest, own)| nest.price(own, self.original)).collect()
    }

    /// The best order of each nest for another shape, or else for the setting's machine.
    pub fn again(&self, setting: &Setting, shape: Option<&Shape>) -> Vec<Candidate> {
        let again = |nest: &ScheduledNest| {
            let from = if shape.is_some() { &nest.own } else { &nest.best };
            if from.changes.contains(&Change::TiledInTime)
                || shape.is_some() && from.demand.is_some()
            {
                return nest.best.clone();
            }
            let mut profile = from.profile.clone();
            shape.inspect(|shape| profile.resize(shape));
            let mut own = setting.finished(setting.ordered(&from.base, profile), self.original);
            if own.demand.is_some() || from.demand.is_some() {
                own.demand = from.demand.clone().or(own.demand);
                own.gain = nest.best.gain * nest.best.cycles / own.cycles;
            }
            own
        };
        self.all.iter().map(again).collect()
    }

    /// Takes the best order for a shape as a nest's first choice, where it gains clearly there.
    pub fn prefer(&mut self, setting: &Setting, shape: &Shape) {
        for (mut own, nest) in self.again(setting, Some(shape)).into_iter().zip(&mut self.all) {
            let mut original = nest.original.clone();
            original.resize(shape);
            let gain = nest.price(&original, self.original) / own.price_for(setting.machine, shape);
            if gain > MARGIN || setting.options.force {
                nest.best = Candidate { cycles: nest.best.cycles, gain: nest.best.gain, ..own };
            }
        }
    }

    pub fn nominal(&self) -> Vec<Candidate> {
        self.all.iter().map(|nest| nest.best.clone()).collect()
    }

    /// From one schedule for each nest.
    pub fn choice(&self, scop: &Scop, parts: &[Candidate]) -> Choice {
        let mut changed = Vec::new();
        for (nest @ ScheduledNest { source, .. }, own) in self.all.iter().zip(parts) {
            let outermost = nest.outermost(scop);
            let keeps_outermost =
                outermost.len() == 1 && summary::keeps_outermost(source, &own.schedule);
            let nest = ChangedNest { outermost, changes: own.changes.clone(), keeps_outermost };
            changed.extend((!own.changes.is_empty()).then_some(nest));
        }
        let nominal = self.all.iter().map(|nest| &nest.best);
        let before: f64 = nominal.clone().map(|own| own.gain * own.cycles).sum();
        Choice {
            schedule: Schedule::sequence(
                parts.iter().map(|own| transform::join_bodies(&own.schedule)),
            ),
            gain: before / nominal.map(|own| own.cycles).sum::<f64>(),
            changed,
        }
    }
}

impl ScheduledNest {
    pub fn outermost(&self, scop: &Scop) -> BTreeSet<LoopId> {
        let slices = self.source.slices().into_iter();
        slices.filter_map(|each| scop.statement(each.statement).loops.first()).copied().collect()
    }

    fn price(&self, original: &Profile, machine: Machine) -> f64 {
        cost::price(original, machine, &Schedule::sequence(self.parts.clone()), &Scope::default())
    }
}

impl Setting<'_, '_> {
    /// The best order of the nest's own loops, and that of any base.
    fn cheapest(&self, source: &Schedule) -> Result<[Candidate; 2]> {
        let own = recipes::simplified(self, source)?;
        let first = self.searched(&own)?;
        let mut best = first.clone();
        let margin = if best.changes.is_empty() && !self.options.force { MARGIN } else { TIE };
        let to_beat = best.cycles / margin;
        let has_strips = first.profile.works().iter().any(|work| work.strips.count() > 0);
        if !has_strips && let Some(tiled) = self.tiled_in_time(source)? {
            if self.options.force {
                return Ok([first, tiled]);
            }
            // Its gain is in traffic from memory, which the model prices as if it came from a cache.
            best = if tiled.cycles * TIE * TIE < best.cycles { tiled } else { best };
        }
        for base in recipes::bases(self, &own)? {
            let other = self.searched(&base)?;
            // A base that only prepares for another order is a burden without one.
            if other.changes != [Change::Tiled]
                && other.cycles < to_beat.min(best.cycles / TIE.sqrt())
            {
                best = other;
            }
        }
        if best.is_local() && best.changes.contains(&Change::Fused) {
            best.demand_long_rows(self.scop);
        }
        Ok([first, best])
    }

    fn searched(&self, base: &Base) -> Result<Candidate> {
        Ok(self.ordered(base, Profile::of(self, &base.schedule, None)?))
    }

    fn ordered(&self, base: &Base, profile: Profile) -> Candidate {
        let scope = Scope::default();
        let schedule = Search::new(self, &profile).best(&base.schedule, &scope);
        let cycles = cost::price(&profile, self.machine, &schedule, &scope);
        tracing::debug!(cycles, ?base.changes, "searched\n{}", ScheduleText(self.scop, &schedule));
        let changes = [base.changes.clone(), summary::changes(&profile, &schedule)].concat();
        let is_modelled = changes.iter().all(|change| change.is_modelled());
        let demand = (!is_modelled).then(|| summary::demand(&profile, &schedule));
        Candidate { base: base.clone(), profile, schedule, cycles, changes, demand, gain: 1.0 }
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
        let (base, demand) =
            (Base { schedule: tiling.skewed, changes: Vec::new() }, Some(tiling.demand));
        Ok(Some(Candidate { base, profile, schedule, cycles, changes, demand, gain: 1.0 }))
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
        if first.best.is_local() && second.best.is_local() {
            best.demand_long_rows(self.scop);
        }
        if best.cycles * TIE >= first.best.cycles + second.best.cycles {
            return Ok(None);
        }
        let parts = [&first.parts[..], &second.parts].concat();
        let original = Profile::of(self, &Schedule::sequence(parts.clone()), None)?;
        Ok(Some(ScheduledNest { source, parts, original, own: best.clone(), best }))
    }

    /// Adds the gains that leave the order as it is.
    fn finished(&self, mut own: Candidate, original: Machine) -> Candidate {
        let scope = Scope::default();
        if own.changes.is_empty()
            && original.loop_vector_bytes < self.machine.loop_vector_bytes
            && cost::price(&own.profile, original, &own.schedule, &scope) > MARGIN * own.cycles
        {
            let is_obstructed = original.loop_vector_bytes == 0;
            own.changes.push(if is_obstructed { Change::Cleared } else { Change::Widened });
        }
        let demand = || summary::demand(&own.profile, &own.schedule);
        let demand = self.options.threads.then(demand);
        own.schedule = kinds::mark_parallel(&own.profile, &own.schedule, &scope);
        if let Some(shared) = self
            .options
            .threads
            .then(|| threads::share(self, &own.profile, &own.schedule))
            .flatten()
        {
            own.schedule = shared;
            own.changes.push(Change::Shared);
            own.demand = own.demand.or(demand);
        }
        own
    }
}
