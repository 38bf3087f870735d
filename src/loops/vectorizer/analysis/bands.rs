//! Whether a nest may be tiled, so that it reads each row from end to end.

use super::accesses::Access;
use super::forms::{Variable, variables};
use super::plan::Plan;
use super::recurrences::Recurrence;
use crate::llvm::{Instruction, Value};
use crate::loops::ir::expr::VariableId;
use crate::options::{Feature, Options};

impl Plan<'_> {
    /// Whether the steps of a loop that walks down columns need nothing of each other but its counters.
    pub(super) fn may_band(&self, header: usize) -> bool {
        let (flow, all) = (self.flow, &self.accesses.all);
        let counter = self.forms.variables.get_index_of(&Variable::Counter(header)).map(VariableId);
        let is_inside = |store: &Access| {
            flow.loops[store.at].is_some() && variables(&store.whole).any(|id| Some(id) == counter)
        };
        let is_scalar = |phi: Instruction| {
            !self.needed.contains(&phi.value()) || !self.divergence.varies(phi.value())
        };
        let is_constant = |load: &Access| {
            self.accesses.roots[load.root].accesses.iter().all(|&each| !all[each].is_write)
        };
        let is_later = |at: &usize| *at >= flow.subtree(header).end;
        let is_counter = |value: &Value| self.outputs.next.contains(value);
        !self.walks.is_empty()
            && Options::from_command_line().allows(Feature::Tiling)
            && self.has_all_lanes(header)
            && flow.blocks[header].phis().all(is_scalar)
            && all.iter().filter(|each| each.is_write).all(is_inside)
            && all.iter().filter(|each| flow.loops[each.at].is_none()).all(is_constant)
            && (0..flow.blocks.len())
                .filter(is_later)
                .all(|at| flow.tested(at).is_none() && self.instructions(at).next().is_none())
            && self.recurrences.iter().all(|kind| matches!(kind, Recurrence::Induction(_)))
            && self.outputs.results.iter().all(is_counter)
            && self.dependences.orders.is_empty()
            && self.dependences.watched.is_empty()
            && self.footprints.pairs.is_empty()
            && self.privates.is_empty()
            && self.errno_calls.is_empty()
    }
}
