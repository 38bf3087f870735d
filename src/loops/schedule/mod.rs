//! Chooses a new order for a SCoP's instances.

mod cells;
mod components;
mod cost;
mod diagonals;
mod fusion;
mod kernels;
mod nests;
mod profile;
mod scope;
mod search;
mod sinking;
mod skewing;
mod splitting;
mod stages;
mod stencils;
mod summary;
mod temporaries;
mod threads;
mod traffic;
mod tree;
mod trips;
mod tuning;
mod variants;
mod widening;

pub use summary::Demand;
pub use tree::{Axis, Expansion, Kernel, Leaf, Level, Share, Tree, Turn};
pub use tuning::{LINE_BYTES, PACK_AHEAD, ROW_STRIP, SHUFFLED, UNROLLED, transposed_steps};
pub use widening::suits_lanes;

use std::collections::BTreeSet;

use super::machine::Machine;
use super::model::{LoopId, Scop, StatementId};
use super::rejection::Result;
use crate::llvm::{Loop, Module};
use crate::options::Options;
use nests::{Nest, Scheduler};
use variants::Variant;

pub struct Schedule {
    pub tree: Tree,
    /// The outermost loops whose order is not the source's.
    pub changed: Vec<ChangedNest>,
}

pub struct ChangedNest {
    /// Several, if they are fused.
    outermost: BTreeSet<LoopId>,
    pub changes: Vec<String>,
    pub demand: Demand,
    keeps_outermost: bool,
}

impl Schedule {
    /// What was done to an outermost loop, in the words of the remark.
    pub fn changes_of(&self, scop: &Scop, source: Loop) -> &[String] {
        let nest = self
            .changed
            .iter()
            .find(|nest| nest.outermost.iter().any(|id| scop.loops[id.0] == source));
        nest.map_or(&[], |nest| &nest.changes)
    }

    /// Whether each outermost loop still stands around all of its body.
    pub fn only_changes_inner_nests(&self) -> bool {
        self.changed.iter().all(|nest| nest.keeps_outermost)
    }

    /// Schedules the outermost loops in their order. The SCoP's statements and arrays
    /// may be replaced by equivalent ones.
    pub fn choose(
        scop: &mut Scop,
        module: Module,
        machine: Machine,
        options: &Options,
    ) -> Result<Self> {
        let scheduler = Scheduler { module, machine, options };
        let (source, mut nests) = (Variant::current(scop), Vec::new());
        for own in source.statements.chunk_by(|a, b| a.loops.first() == b.loops.first()) {
            let own = Variant { arrays: scop.arrays.clone(), ..source.with(own.to_vec(), None) };
            let added = scheduler.append(&mut nests, own, scop);
            added.inspect_err(|_| source.install(scop))?;
        }
        let arrays = scop.arrays.clone();
        nests.iter_mut().for_each(|nest| scheduler.finish(nest, scop));
        scop.arrays = arrays;
        Ok(Self::join(nests, scop))
    }

    fn join<'c>(nests: Vec<Nest<'c>>, scop: &mut Scop<'c>) -> Self {
        let (mut trees, mut changed) = (Vec::new(), Vec::new());
        scop.statements.clear();
        for Nest { variant, mut tree, changes, mut demand, .. } in nests {
            let shift = |id: &mut StatementId| id.0 += scop.statements.len();
            tree.renumber(&shift);
            shift(&mut demand.statement);
            let keeps_outermost = matches!(tree, Tree::Loop(Level { dim: 0, step: 1 }, _))
                && variant.statements.iter().all(|each| each.origin.is_none());
            let sources =
                variant.statements.iter().filter_map(|each| each.origin().loops.first().copied());
            if !changes.is_empty() {
                changed.push(ChangedNest {
                    outermost: sources.collect(),
                    changes,
                    demand,
                    keeps_outermost,
                });
            }
            trees.push(tree);
            scop.statements.extend(variant.statements);
        }
        Self { tree: Tree::sequence(trees), changed }
    }
}
