//! Decides which launches of a function keep their arrays, and what goes around them.

use std::collections::HashSet;

use super::ahead::UploadAhead;
use super::flow::{Action, FlowStep, LaunchGraph, StepId};
use super::frees;
use super::guards::Guard;
use super::kept::ResidentSections;
use super::kernels::{self, Kernel};
use super::regions::{self, GroupAnalysis, LaunchGroup};
use crate::llvm::{Analyses, Instruction};
use crate::options::Options;
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::Host;
use crate::transfers::limits;
use crate::transfers::records::Records;
use crate::transfers::rejection::TransferRejection;

pub struct ResidencyPlan {
    pub host: Host,
    pub flow: LaunchGraph,
    /// All that could be managed. Each has only the sections that stay.
    pub all: Vec<Kernel>,
    pub regions: Vec<(LaunchGroup, Verdict)>,
    pub rejected: Vec<(Instruction, TransferRejection)>,
    pub aheads: Vec<UploadAhead>,
    pub guards: Vec<(StepId, Guard)>,
    pub releases: Vec<StepId>,
    /// The calls that need a cleanup, to release on their way out.
    pub throwers: Vec<Instruction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Managed,
    /// Its launches map no array that could stay.
    NoArrays,
    NoReuse,
    BetterSplit,
    /// The work limit was reached, after which nearly every access would need a guard.
    TooLarge,
}

impl ResidencyPlan {
    pub fn of(analyses: Analyses, records: &Records, options: &Options) -> Self {
        let host = Host::new(analyses, options.force).keeping_arrays();
        let (mut all, mut rejected) = (Vec::new(), Vec::new());
        for (call, kernel) in kernels::all(&host, records) {
            match kernel {
                Ok(kernel) => all.push(kernel),
                Err(why) => rejected.push((call, why)),
            }
        }
        let flow = LaunchGraph::of(&host, &all);
        let (regions, aheads, guards, releases, throwers) = Default::default();
        let mut plan =
            Self { host, flow, all, regions, rejected, aheads, guards, releases, throwers };
        for region in regions::all(&plan.host, &plan.flow, plan.all.len()) {
            let verdict = plan.choose(&region);
            plan.regions.push((region, verdict));
        }
        plan.guard_and_release();
        if !plan.host.afford(0) {
            plan.regions.iter_mut().for_each(|(_, verdict)| *verdict = Verdict::TooLarge);
            (plan.aheads, plan.guards, plan.releases, plan.throwers) = Default::default();
        }
        plan
    }

    pub fn managed(&self) -> impl Iterator<Item = StepId> {
        let regions = self.regions.iter().filter(|(_, verdict)| *verdict == Verdict::Managed);
        regions.flat_map(|(region, _)| region.kernels.iter().copied())
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.managed().map(|id| &self.all[id])
    }

    fn choose(&mut self, region: &LaunchGroup) -> Verdict {
        let (host, flow) = (&self.host, &self.flow);
        if region.kernels.iter().all(|&id| self.all[id].sections.is_empty()) {
            return Verdict::NoArrays;
        }
        let aheads =
            region.kernels.iter().filter_map(|&id| UploadAhead::of(host, flow, &self.all, id));
        let aheads: Vec<UploadAhead> = aheads.take(limits::AHEADS - self.aheads.len()).collect();
        let choice = GroupAnalysis { host, flow, region, kernels: &self.all, aheads: &aheads };
        let worthwhile = choice.worthwhile();
        if worthwhile.is_empty() {
            return Verdict::NoReuse;
        }
        if choice.is_better_split() {
            return Verdict::BetterSplit;
        }
        for &id in &region.kernels {
            let mut indices = 0..;
            self.all[id].sections.retain_mut(|section| {
                let may_grow = indices.next().and_then(|index| worthwhile.get(&(id, index)));
                may_grow.map(|&may_grow| section.may_grow = may_grow).is_some()
            });
        }
        self.aheads.extend(aheads);
        Verdict::Managed
    }

    /// Arrays stay for as long as a launch may follow, or a `free` that would spare a download.
    fn guard_and_release(&mut self) {
        let (host, flow, kept) = (&self.host, &self.flow, ResidentSections::of(self.kernels()));
        let reached = flow.reach(self.managed(), FlowStep::forwards, |_| true);
        let spares_download = |&id: &StepId| match flow.steps[id].point {
            InsertPoint::Before(end) => frees::at(host, &kept, end)
                .into_iter()
                .flatten()
                .any(|free| free.sections & kept.downloads() != 0),
            InsertPoint::Entering(_) => false,
        };
        let goals = reached.iter().copied().filter(spares_download).chain(self.managed());
        let useful: HashSet<StepId> =
            flow.reach(goals, FlowStep::backwards, |_| true).into_iter().collect();
        let onwards = |step: &FlowStep| {
            flow.at(step.point)
                .filter(|id| useful.contains(id))
                .map_or(Vec::new(), |_| step.forwards())
        };
        let (mut guards, mut releases) = (Vec::new(), Vec::new());
        for id in flow.reach(self.managed(), onwards, |_| true) {
            let step = &flow.steps[id];
            if useful.contains(&id) {
                self.throwers.extend(&step.throwers);
                guards.extend(
                    Some(Guard::of(host, &kept, step))
                        .filter(|guard| !guard.is_empty())
                        .map(|guard| (id, guard)),
                );
            }
            if !useful.contains(&id) || matches!(step.action, Action::Barrier(_)) {
                releases.push(id);
            }
        }
        (self.guards, self.releases) = (guards, releases);
    }
}
