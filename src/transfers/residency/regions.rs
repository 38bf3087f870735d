//! Groups the launches that follow each other with no barrier between, and chooses their sections.

use std::collections::{HashMap, HashSet};

use super::ahead::UploadAhead;
use super::flow::{FlowStep, LaunchGraph, StepId};
use super::heuristics;
use super::kernels::{Kernel, Section};
use crate::llvm::{Loop, Opcode, Value};
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::Host;
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::rise::Rise;

pub struct LaunchGroup {
    pub kernels: Vec<StepId>,
    /// Those launches, and the steps on the paths between them.
    pub steps: Vec<StepId>,
    /// For each kernel that a path leads back to, the outermost loop of such a path.
    pub loops: HashMap<StepId, Loop>,
}

/// A section, by the numbers of its kernel and of its place in that.
type SectionId = (StepId, usize);

pub fn all(host: &Host, flow: &LaunchGraph, kernels: usize) -> Vec<LaunchGroup> {
    let between: HashSet<StepId> =
        flow.reach(0..kernels, FlowStep::backwards, |_| true).into_iter().collect();
    let (mut regions, mut placed) = (Vec::new(), HashSet::new());
    for first in 0..kernels {
        if !placed.contains(&first) {
            let neighbours = |step: &FlowStep| [step.forwards(), step.backwards()].concat();
            let mut steps = flow.reach([first], neighbours, |id| between.contains(&id));
            steps.sort_unstable();
            let kernels: Vec<StepId> =
                steps.iter().copied().take_while(|&id| id < kernels).collect();
            placed.extend(kernels.iter().copied());
            regions.push(LaunchGroup { loops: loops(host, flow, &kernels), kernels, steps });
        }
    }
    regions
}

fn loops(host: &Host, flow: &LaunchGraph, kernels: &[StepId]) -> HashMap<StepId, Loop> {
    let (forest, mut loops) = (host.forest(host.analyses.function), HashMap::new());
    let block = |id: StepId| flow.steps[id].point.next().block();
    for &kernel in kernels {
        let Some(outermost) = forest.around(block(kernel)).last() else { continue };
        if loops.contains_key(&kernel) {
            continue;
        }
        let is_inside = |id| forest.contains(outermost, block(id)) && host.afford(1);
        let later: HashSet<StepId> = flow
            .reach(flow.steps[kernel].forwards(), FlowStep::forwards, is_inside)
            .into_iter()
            .collect();
        let cycle: HashSet<StepId> = flow
            .reach([kernel], FlowStep::backwards, |id| later.contains(&id))
            .into_iter()
            .collect();
        let is_passed = |around: &Loop| {
            flow.at(InsertPoint::Before(around.header().start()))
                .is_some_and(|id| cycle.contains(&id))
        };
        for &member in cycle.iter().filter(|&&id| flow.is_launch(id)) {
            loops.extend(
                forest
                    .around(block(member))
                    .filter(is_passed)
                    .last()
                    .map(|around| (member, around)),
            );
        }
    }
    loops
}

/// A region with all that is known of it.
pub struct GroupAnalysis<'c> {
    pub host: &'c Host,
    pub flow: &'c LaunchGraph,
    pub region: &'c LaunchGroup,
    pub kernels: &'c [Kernel],
    pub aheads: &'c [UploadAhead],
}

impl GroupAnalysis<'_> {
    fn section(&self, (kernel, index): SectionId) -> &Section {
        &self.kernels[kernel].sections[index]
    }

    fn sections(&self) -> impl Iterator<Item = SectionId> {
        let of = |&kernel: &StepId| {
            (0..self.kernels[kernel].sections.len()).map(move |index| (kernel, index))
        };
        self.region.kernels.iter().flat_map(of)
    }

    /// The sections that may reuse this one on the device, or that it may reuse.
    fn partners(&self, own: SectionId) -> impl Iterator<Item = SectionId> {
        self.sections().take_while(|_| self.host.afford(1)).filter(move |&other| {
            (other.0 != own.0 || self.region.loops.contains_key(&own.0))
                && !self.host.never_alias(&self.section(own).objects, &self.section(other).objects)
        })
    }

    /// The partners that are probably the same array, and not just impossible to tell apart.
    fn relatives(&self, own: SectionId) -> impl Iterator<Item = SectionId> {
        let is_loaded =
            |root: &Value| root.as_instruction().is_some_and(|it| it.opcode() == Opcode::Load);
        self.partners(own).take(limits::RELATIVES).filter(move |&other| {
            let (a, b) = (&self.section(own).objects, &self.section(other).objects);
            let is_shared =
                |root| b.roots.contains(root) || is_loaded(root) && b.roots.iter().any(is_loaded);
            !a.is_listed() || !b.is_listed() || a.roots.iter().any(is_shared)
        })
    }

    fn uploads(&self, id: SectionId) -> bool {
        self.kernels[id.0].entry(self.section(id)).ty.has(flag::TO)
    }

    /// The sections that are worth keeping, each with whether it may grow.
    pub fn worthwhile(&self) -> HashMap<SectionId, bool> {
        let is_early =
            |id: SectionId| self.uploads(id) && self.aheads.iter().any(|ahead| ahead.next == id.0);
        let kept = self.sections().filter(|&id| self.partners(id).next().is_some() || is_early(id));
        kept.map(|id| (id, self.relatives(id).any(|other| self.extends(other, id)))).collect()
    }

    /// Whether the other section seems to overlap this one and extend beyond it.
    fn extends(&self, other: SectionId, own: SectionId) -> bool {
        let ends = |id: SectionId| {
            let entry = self.kernels[id.0].entry(self.section(id));
            let [start, size] = [entry.pointer.exactly()?, entry.size.exactly()?]
                .map(|value| heuristics::typical(self.host, value));
            Some((start, start + size))
        };
        ends(own).zip(ends(other)).is_some_and(|(own, other)| {
            other.0 < own.1 && own.0 < other.1 && (other.0 < own.0 || own.1 < other.1)
        })
    }

    /// Whether overlapping the uploads with the host's work gains more than keeping the arrays. A
    /// launch cannot have both.
    pub fn is_better_split(&self) -> bool {
        let is_reused = |id: SectionId| {
            let (kernel, section) = (&self.kernels[id.0], self.section(id));
            self.uploads(id)
                && self.relatives(id).any(|other| {
                    other != id || !heuristics::moves(self.host, kernel.entry(section))
                })
                && !heuristics::is_refilled(
                    self.host,
                    self.flow,
                    &self.region.steps,
                    kernel.entry(section),
                    section,
                )
        };
        let would_split = |&kernel: &StepId| {
            let rise = Rise::of(
                self.host,
                &self.kernels[kernel].offload.clone().without_idle_attachments(self.host),
                &HashMap::new(),
            );
            !rise.attempts.is_empty() && (self.host.is_forced || !rise.offload.is_surely_small())
        };
        !self.sections().any(is_reused) && self.region.kernels.iter().any(would_split)
    }
}
