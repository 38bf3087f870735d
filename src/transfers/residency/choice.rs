//! Chooses the sections of a group that are worth keeping.

use std::collections::HashMap;
use std::rc::Rc;

use super::ahead::UploadAhead;
use super::constructs::{Construct, Section};
use super::flow::{LaunchGraph, StepId};
use super::regions::LaunchGroup;
use super::{heuristics, scratch};
use crate::llvm::{Opcode, Value};
use crate::transfers::host::Host;
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::rise::Rise;

/// A section, by the numbers of its construct and of its place in that.
type SectionId = (StepId, usize);

/// A region with all that is known of it.
pub struct GroupAnalysis<'c> {
    pub host: &'c Host,
    pub flow: &'c LaunchGraph,
    pub region: &'c LaunchGroup,
    /// For each construct, its group by the paths that pass no unknown code.
    pub plain: &'c HashMap<StepId, Rc<LaunchGroup>>,
    pub all: &'c [Construct],
    pub aheads: &'c [UploadAhead],
}

impl GroupAnalysis<'_> {
    fn section(&self, (kernel, index): SectionId) -> &Section {
        &self.all[kernel].sections[index]
    }

    fn sections_of(&self, group: &LaunchGroup) -> impl Iterator<Item = SectionId> {
        let of = |&id: &StepId| (0..self.all[id].sections.len()).map(move |index| (id, index));
        group.constructs.iter().flat_map(of)
    }

    fn sections(&self) -> impl Iterator<Item = SectionId> {
        self.sections_of(self.region)
    }

    /// The constructs that a section can stay between.
    fn group(&self, id: SectionId) -> &LaunchGroup {
        if self.section(id).is_sheltered { self.region } else { &self.plain[&id.0] }
    }

    /// Whether another function may map it too.
    fn is_shared(&self, id: SectionId) -> bool {
        !self.section(id).is_sheltered && !self.group(id).boundaries.is_empty()
    }

    /// The sections that may reuse this one on the device, or that it may reuse.
    fn partners(&self, own: SectionId) -> impl Iterator<Item = SectionId> {
        let group = self.group(own);
        self.sections_of(group).take_while(|_| self.host.afford(1)).filter(move |&other| {
            (other.0 != own.0 || group.loops.contains_key(&own.0))
                && !self.host.never_alias(&self.section(own).objects, &self.section(other).objects)
        })
    }

    /// Whether a launch has a copy that it does not need, even if it runs once.
    fn has_idle_copy(&self, id: SectionId) -> bool {
        let (launch, section) = (&self.all[id.0], self.section(id));
        let entry = launch.entry(section);
        let is_small =
            |size: &Value| size.as_integer().is_some_and(|size| size < limits::IDLE_COPY_BYTES);
        let is_download_idle = || {
            !launch.changes(section)
                || heuristics::is_dead(self.host, self.flow, id.0, launch, section)
        };
        let is_upload_idle = || {
            launch.overwrites(section) || scratch::allocation(self.host, launch, section).is_some()
        };
        launch.is_launch()
            && (self.host.is_forced || !entry.size.values.iter().all(is_small))
            && (entry.ty.has(flag::FROM) && is_download_idle()
                || entry.ty.has(flag::TO) && is_upload_idle())
    }

    /// A directive that runs once, or on new data each time, gains more from being split.
    fn repeats(&self, id: SectionId) -> bool {
        let (section, entry) = (self.section(id), self.all[id.0].entry(self.section(id)));
        (self.group(id).loops.contains_key(&id.0)
            || self.flow.entry.is_some() && self.is_shared(id))
            && !heuristics::moves(self.host, entry)
            && !heuristics::is_refilled(self.host, self.flow, &self.region.steps, entry, section)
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
        self.all[id.0].entry(self.section(id)).ty.has(flag::TO)
    }

    /// The sections that are worth keeping, each with whether it may grow.
    pub fn worthwhile(&self) -> HashMap<SectionId, bool> {
        let is_early =
            |id: SectionId| self.uploads(id) && self.aheads.iter().any(|ahead| ahead.next == id.0);
        let kept = self.sections().filter(|&id| match self.all[id.0].is_launch() {
            true => {
                self.is_shared(id)
                    || self.partners(id).next().is_some()
                    || is_early(id)
                    || self.has_idle_copy(id)
            }
            false => self.repeats(id),
        });
        kept.map(|id| (id, self.relatives(id).any(|other| self.extends(other, id)))).collect()
    }

    /// Whether the other section seems to overlap this one and extend beyond it.
    fn extends(&self, other: SectionId, own: SectionId) -> bool {
        let ends = |id: SectionId| {
            let entry = self.all[id.0].entry(self.section(id));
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
            let (kernel, section) = (&self.all[id.0], self.section(id));
            self.uploads(id)
                && self.relatives(id).chain(self.is_shared(id).then_some(id)).any(|other| {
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
                &self.all[kernel].offload.clone().without_idle_attachments(self.host),
                &HashMap::new(),
            );
            !rise.attempts.is_empty() && (self.host.is_forced || !rise.offload.is_surely_small())
        };
        !self.sections().any(|id| is_reused(id) || self.has_idle_copy(id))
            && self.region.constructs.iter().any(would_split)
    }
}
