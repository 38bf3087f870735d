//! Chooses a new order for a SCoP's instances.

mod components;
mod cost;
mod diagonals;
mod kernels;
mod profile;
mod scope;
mod search;
mod sinking;
mod splitting;
mod stencils;
mod summary;
mod traffic;
mod tree;
mod trips;
mod tuning;
mod variants;
mod widening;

pub use summary::Demand;
pub use tree::{Axis, Expansion, Kernel, Leaf, Level, Tree, Turn};
pub use tuning::{SHUFFLED, UNROLLED};

use super::machine::Machine;
use super::model::{LoopId, Scop, StatementId};
use super::rejection::Result;
use crate::llvm::{Loop, Module};
use crate::options::{Feature, Options};
use variants::Variant;

pub struct Schedule {
    pub tree: Tree,
    /// The outermost loops whose order is not the source's.
    pub changed: Vec<ChangedNest>,
    cycles: f64,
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

    /// Schedules each outermost loop by itself, and keeps them in their order. The SCoP's statements
    /// may be replaced by equivalent ones.
    pub fn choose(
        scop: &mut Scop,
        module: Module,
        machine: Machine,
        options: &Options,
    ) -> Result<Self> {
        let (variants, own) = (variants::of(scop, options)?, scop.statements.clone());
        let mut best = Self::search(scop, module, machine, options)?;
        for Variant { statements, change } in variants {
            let is_changed = |nest: LoopId| {
                let [a, b] = [&own, &statements]
                    .map(|all| all.iter().filter(move |each| each.loops.first() == Some(&nest)));
                a.count() != b.clone().count() || b.clone().any(|each| each.origin.is_some())
            };
            let kept = std::mem::replace(&mut scop.statements, statements.clone());
            let mut other = Self::search(scop, module, machine, options)?;
            if other.cycles * tuning::MARGIN >= best.cycles {
                scop.statements = kept;
                continue;
            }
            for nest in other.changed.iter_mut().filter(|nest| is_changed(nest.outermost)) {
                nest.changes.splice(..0, change.map(String::from));
                nest.keeps_outermost &= statements.iter().all(|each| each.origin.is_none());
            }
            best = other;
        }
        best.changed.retain(|nest| !nest.changes.is_empty());
        Ok(best)
    }

    fn search(
        scop: &mut Scop,
        module: Module,
        machine: Machine,
        options: &Options,
    ) -> Result<Self> {
        let profile = profile::Profile::of(scop, module, options)?;
        let outermost = |id: &StatementId| profile.work(*id).loops.first().copied();
        let statements: Vec<StatementId> = scop.statement_ids().collect();
        let (mut trees, mut changed, mut cycles) = (Vec::new(), Vec::new(), 0.0);
        for group in statements.chunk_by(|a, b| outermost(a) == outermost(b)) {
            let (search, scope) =
                (search::Search::new(&profile, machine, options), scope::Scope::default());
            let (source, mut best) =
                (search.source_order(group, &scope), search.best(group, &scope));
            let (before, after) = (search.price(&source, &scope), search.price(&best, &scope));
            tracing::debug!(before, after, ?best, "scheduled");
            cycles += after;
            let Some(outermost) = outermost(&group[0]) else {
                trees.push(best);
                continue;
            };

            let (mut changes, mut demand) =
                (summary::changes(&profile, &best), summary::demand(&profile, &best));
            // What only passes scalars along, such as swapped pointers, keeps a loop of its own.
            let (others, sweeps): (Vec<_>, Vec<_>) = group.iter().partition(|&&id| {
                profile.work(id).streams.iter().all(|stream| stream.strides.is_none())
            });
            let is_source =
                sweeps.iter().all(|&id: &StatementId| scop.statement(id).origin.is_none());
            let may_tile = is_source
                && options.allows(Feature::Tiling)
                && (changes.is_empty() || options.force);
            if may_tile && let Some(tiling) = stencils::tile(scop, &profile, &sweeps) {
                tiling
                    .statements
                    .into_iter()
                    .for_each(|(id, skewed)| scop.statements[id.0] = skewed);
                let rest = (!others.is_empty()).then(|| search.source_order(&others, &scope));
                best = Tree::sequence(rest.into_iter().chain([tiling.tree]).collect());
                (changes, demand) = (vec!["skewed and tiled in time".into()], tiling.demand);
            }
            // The source's order gains from the checks alone, where what they rule out stops LLVM.
            if changes.is_empty() && summary::is_obstructed(scop) {
                let scalar = Machine { loop_vector_bytes: 0, ..machine };
                if cost::price(&profile, scalar, &source, &scope) > tuning::MARGIN * before {
                    changes.push("cleared for the vectorizer".into());
                }
            }
            let keeps_outermost = matches!(best, Tree::Loop(Level { dim: 0, step: 1 }, _));
            changed.push(ChangedNest { outermost, changes, demand, keeps_outermost });
            trees.push(best);
        }
        Ok(Self { tree: Tree::sequence(trees), changed, cycles })
    }
}
