//! Decides which constructs of a function keep their arrays, and what goes around them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::ahead::UploadAhead;
use super::choice::GroupAnalysis;
use super::constructs::{self, Construct};
use super::flow::{Action, FlowStep, LaunchGraph, StepId};
use super::guards::Guard;
use super::guests::Scope;
use super::kept::ResidentSections;
use super::regions::{self, LaunchGroup};
use super::{directives, frees, rows, scratch};
use crate::llvm::{Analyses, Instruction};
use crate::options::Options;
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::{ContextValue, Host};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::records::Records;
use crate::transfers::rejection::TransferRejection;

pub struct ResidencyPlan {
    pub host: Host,
    pub scope: Scope,
    pub flow: LaunchGraph,
    /// All that could be managed. Each has only the sections that stay.
    pub all: Vec<Construct>,
    pub regions: Vec<(LaunchGroup, Verdict)>,
    /// For each construct and boundary, its group by the paths that pass no unknown code.
    pub plain: HashMap<StepId, Rc<LaunchGroup>>,
    pub rejected: Vec<(Instruction, TransferRejection)>,
    pub aheads: Vec<UploadAhead>,
    pub guards: Vec<(StepId, Guard)>,
    /// The directives that keep nothing, and that arrays may stay across.
    pub passed: Vec<StepId>,
    pub releases: Vec<StepId>,
    /// The calls that need a cleanup, to release on their way out.
    pub throwers: Vec<Instruction>,
    /// Launches, with an entry and its allocation, that need no upload if they are its first user.
    pub scratch: Vec<(StepId, usize, Instruction)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Managed,
    /// Its constructs map no array that could stay.
    NoArrays,
    NoReuse,
    BetterSplit,
    /// The work limit was reached, after which nearly every access would need a guard.
    TooLarge,
}

impl ResidencyPlan {
    pub fn of(analyses: Analyses, scope: Scope, records: &Records, options: &Options) -> Self {
        let has_construct =
            analyses.function.instructions().any(|call| OffloadKind::of(call).is_some());
        let host = Host::new(analyses, options.force).keeping_arrays(has_construct);
        let (mut all, mut rejected) = (Vec::new(), Vec::new());
        for (call, construct) in constructs::all(&host, records, &scope) {
            match construct {
                Ok(construct) => all.push(construct),
                Err(why) => rejected.push((call, why)),
            }
        }
        let flow = LaunchGraph::of(&host, &all, &scope);
        let is_member = |&id: &StepId| match all.get(id) {
            Some(construct) if construct.is_launch() => true,
            Some(directive) => {
                !directive.sections.is_empty()
                    && (scope.is_guest
                        || analyses.innermost_loop(directive.offload.call.block()).is_some())
            }
            None => flow.is_boundary(id),
        };
        let members = Vec::from_iter((0..flow.steps.len()).filter(is_member));
        let groups = regions::all(&host, &flow, &members, |_| true);
        let mut plain = HashMap::new();
        for group in regions::all(&host, &flow, &members, |id| flow.steps[id].unknown().is_none()) {
            let group = Rc::new(group);
            let own = group.constructs.iter().chain(&group.boundaries);
            plain.extend(own.map(|&id| (id, group.clone())));
        }
        let (regions, aheads, guards, passed, releases, throwers, scratch) = Default::default();
        let mut plan = Self {
            host,
            scope,
            flow,
            all,
            regions,
            plain,
            rejected,
            aheads,
            guards,
            passed,
            releases,
            throwers,
            scratch,
        };
        for region in groups {
            let verdict = plan.choose(&region);
            plan.regions.push((region, verdict));
        }
        plan.guard_and_release();
        plan.pass_unrelated_directives();
        plan.spare_copies();
        if !plan.host.afford(0) {
            plan.regions.iter_mut().for_each(|(_, verdict)| *verdict = Verdict::TooLarge);
        }
        plan
    }

    pub fn managed_regions(&self) -> impl Iterator<Item = &LaunchGroup> {
        self.regions
            .iter()
            .filter(|(_, verdict)| *verdict == Verdict::Managed)
            .map(|(region, _)| region)
    }

    /// The launches of the managed regions, and their directives that keep something.
    pub fn managed(&self) -> impl Iterator<Item = StepId> {
        let all = self.managed_regions().flat_map(|region| region.constructs.iter().copied());
        all.filter(|&id| self.all[id].is_launch() || !self.all[id].sections.is_empty())
    }

    pub fn boundaries(&self) -> impl Iterator<Item = StepId> {
        self.managed_regions().flat_map(|region| region.boundaries.iter().copied())
    }

    /// The calls whose callees take part, if they can.
    pub fn guests(&self) -> impl Iterator<Item = Instruction> {
        let steps = self.boundaries().map(|id| &self.flow.steps[id]);
        steps.filter(|step| matches!(step.action, Action::Guest(_))).map(|step| step.point.next())
    }

    /// Whether there is anything to emit. A guest must look after its caller's arrays.
    pub fn is_worthwhile(&self) -> bool {
        match self.flow.entry {
            Some(entry) => self.boundaries().any(|id| id == entry),
            None => self.managed_regions().next().is_some(),
        }
    }

    fn choose(&mut self, region: &LaunchGroup) -> Verdict {
        let (host, flow) = (&self.host, &self.flow);
        let meets_others = |&id: &StepId| {
            let group = &self.plain[&id];
            group.loops.contains_key(&id) || group.boundaries.len() > 1
        };
        let has_guests = flow.entry.is_some() && !region.boundaries.is_empty()
            || region.boundaries.iter().any(meets_others);
        if !has_guests && region.constructs.iter().all(|&id| self.all[id].sections.is_empty()) {
            return Verdict::NoArrays;
        }
        let aheads =
            region.constructs.iter().filter_map(|&id| UploadAhead::of(host, flow, &self.all, id));
        let aheads: Vec<UploadAhead> = aheads.take(limits::AHEADS - self.aheads.len()).collect();
        let plain = &self.plain;
        let choice = GroupAnalysis { host, flow, region, plain, all: &self.all, aheads: &aheads };
        let worthwhile = choice.worthwhile();
        if !has_guests && worthwhile.is_empty() {
            return Verdict::NoReuse;
        }
        if choice.is_better_split() {
            return Verdict::BetterSplit;
        }
        for &id in &region.constructs {
            let mut indices = 0..;
            self.all[id].sections.retain_mut(|section| {
                let may_grow = indices.next().and_then(|index| worthwhile.get(&(id, index)));
                may_grow.map(|&may_grow| section.may_grow = may_grow).is_some()
            });
        }
        self.aheads.extend(aheads);
        Verdict::Managed
    }

    /// A directive that allocates nothing, and meets no array, needs no code. It can then still be
    /// split. Margins could cover what it names.
    fn pass_unrelated_directives(&mut self) {
        let kept = self.kept();
        let is_unrelated = |&id: &StepId| {
            let offload = &self.all[id].offload;
            let mut pointers =
                offload.entries.iter().flat_map(|entry| [&entry.base, &entry.pointer]);
            offload.kind != OffloadKind::Begin
                && pointers.all(|each| {
                    kept.mask(
                        &self.host,
                        &self.host.objects(each.values.iter().copied().map(ContextValue::top)),
                        true,
                    ) == 0
                })
        };
        let (unrelated, passed): (Vec<_>, _) = self.passed.iter().copied().partition(is_unrelated);
        if !unrelated.is_empty() && self.boundaries().next().is_none() {
            self.passed = passed;
            self.all
                .iter_mut()
                .flat_map(|each| &mut each.sections)
                .for_each(|section| section.may_grow = false);
        }
    }

    fn kept(&self) -> ResidentSections<'_> {
        let constructs = self.managed().map(|id| &self.all[id]);
        let sections = constructs.flat_map(|own| own.sections.iter().map(move |each| (own, each)));
        ResidentSections::of(sections, self.boundaries().next().map(|_| &self.scope))
    }

    fn spare_copies(&mut self) {
        for id in Vec::from_iter(self.managed()) {
            for index in 0..self.all[id].sections.len() {
                let (construct, section) = (&self.all[id], &self.all[id].sections[index]);
                let allocation = scratch::allocation(&self.host, construct, section);
                self.scratch.extend(allocation.map(|allocation| (id, section.entry, allocation)));
                self.all[id].sections[index].is_sealed = construct.offload.kind
                    == OffloadKind::Begin
                    && directives::is_sealed(&self.host, &self.flow, &self.all, id, section);
            }
        }
    }

    /// Arrays stay for as long as a construct or another function may follow, or a `free` that would
    /// spare a download.
    fn guard_and_release(&mut self) {
        let (host, flow) = (&self.host, &self.flow);
        let kept = self.kept();
        let members: HashSet<StepId> = self.managed().chain(self.boundaries()).collect();
        let sources = || self.managed().chain(self.boundaries());
        let reached = flow.reach(sources(), FlowStep::forwards, |_| true);
        let spares_download = |&id: &StepId| match flow.steps[id].point {
            InsertPoint::Before(end) => frees::at(host, &kept, end)
                .into_iter()
                .flatten()
                .any(|free| free.sections & kept.downloads() != 0),
            InsertPoint::Entering(_) => false,
        };
        let goals = reached.iter().copied().filter(spares_download).chain(sources());
        let useful: HashSet<StepId> =
            flow.reach(goals, FlowStep::backwards, |_| true).into_iter().collect();
        let onwards = |step: &FlowStep| {
            flow.at(step.point)
                .filter(|id| useful.contains(id))
                .map_or(Vec::new(), |_| step.forwards())
        };
        let (mut guards, mut passed, mut releases, mut throwers) =
            <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
        for id in flow.reach(sources(), onwards, |_| true) {
            let step = &flow.steps[id];
            let Some(guard) = useful.contains(&id).then(|| Guard::of(host, &kept, step)).flatten()
            else {
                releases.push(id);
                continue;
            };
            let guard = rows::refine(host, &kept, step, guard);
            throwers.extend(&step.throwers);
            guards.extend((!guard.is_empty()).then_some((id, guard)));
            match step.action {
                Action::Barrier(_) => releases.push(id),
                Action::Construct if !members.contains(&id) => passed.push(id),
                _ => {}
            }
        }
        (self.guards, self.passed, self.releases, self.throwers) =
            (guards, passed, releases, throwers);
    }
}
