//! Chooses a new order for a SCoP's instances.

mod components;
mod cost;
mod kernels;
mod profile;
mod scope;
mod search;
mod summary;
mod traffic;
mod tree;
mod trips;
mod tuning;
mod widening;

pub use summary::Demand;
pub use tree::{Axis, Expansion, Kernel, Leaf, Level, Tree, Turn};
pub use tuning::UNROLLED;

use super::machine::Machine;
use super::model::{LoopId, Scop, StatementId};
use crate::isl::Result;
use crate::llvm::{Loop, Module};
use crate::options::Options;

pub struct Schedule {
    pub tree: Tree,
    /// The outermost loops whose order is not the source's.
    pub changed: Vec<ChangedNest>,
}

pub struct ChangedNest {
    pub outermost: LoopId,
    pub changes: Vec<String>,
    pub demand: Demand,
    keeps_outermost: bool,
}

impl Schedule {
    /// What was done to an outermost loop, in the words of the remark.
    pub fn changes_of(&self, scop: &Scop, source: Loop) -> &[String] {
        let nest = self.changed.iter().find(|nest| scop.loops[nest.outermost.0] == source);
        nest.map_or(&[], |nest| &nest.changes)
    }

    /// Whether each outermost loop still stands around all of its body.
    pub fn only_changes_inner_nests(&self) -> bool {
        self.changed.iter().all(|nest| nest.keeps_outermost)
    }

    /// Schedules each outermost loop by itself, and keeps them in their order.
    pub fn choose(
        scop: &Scop,
        module: Module,
        machine: Machine,
        options: &Options,
    ) -> Result<Self> {
        let profile = profile::Profile::of(scop, module, options)?;
        let outermost = |id: &StatementId| scop.statement(*id).loops.first().copied();
        let statements: Vec<StatementId> = scop.statement_ids().collect();
        let (mut trees, mut changed) = (Vec::new(), Vec::new());
        for group in statements.chunk_by(|a, b| outermost(a) == outermost(b)) {
            let (search, scope) =
                (search::Search::new(&profile, machine, options), scope::Scope::default());
            let (source, best) = (search.source_order(group, &scope), search.best(group, &scope));
            tracing::debug!(
                before = search.price(&source, &scope),
                after = search.price(&best, &scope),
                ?best,
                "scheduled"
            );
            let changes = summary::changes(&profile, &best);
            if let Some(outermost) = outermost(&group[0]).filter(|_| !changes.is_empty()) {
                changed.push(ChangedNest {
                    outermost,
                    changes,
                    demand: summary::demand(&profile, &best),
                    keeps_outermost: matches!(best, Tree::Loop(Level { dim: 0, step: 1 }, _)),
                });
            }
            trees.push(best);
        }
        Ok(Self { tree: Tree::sequence(trees), changed })
    }
}
