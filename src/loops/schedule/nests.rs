//! Schedules one outermost loop: each of its variants is searched, and the cheapest is taken. Then it
//! may be fused with the loop before it.

use super::profile::Profile;
use super::scope::Scope;
use super::search::Search;
use super::summary::{self, Demand};
use super::tree::Tree;
use super::tuning::{MARGIN, MIN_TILED_WORK, TIE};
use super::variants::{self, Variant};
use super::{cost, fusion, stencils, threads};
use crate::llvm::Module;
use crate::loops::machine::Machine;
use crate::loops::model::{Scop, StatementId};
use crate::loops::rejection::Result;
use crate::options::{Feature, Options};

/// Its statements are numbered from zero.
pub struct Nest<'c> {
    pub variant: Variant<'c>,
    profile: Profile,
    pub tree: Tree,
    pub cycles: f64,
    /// In the words of the remark.
    pub changes: Vec<String>,
    pub demand: Demand,
    is_tiled_in_time: bool,
}

#[derive(Clone, Copy)]
pub struct Scheduler<'o> {
    pub module: Module,
    pub machine: Machine,
    pub options: &'o Options,
}

impl Scheduler<'_> {
    /// The SCoP lends its context, and is left with the last nest.
    pub fn append<'c>(
        &self,
        nests: &mut Vec<Nest<'c>>,
        own: Variant<'c>,
        scop: &mut Scop<'c>,
    ) -> Result<()> {
        let mut nest = self.nest(own, scop)?;
        if let Some(before) = nests.last()
            && let Some(both) = self.fused(before, &nest, scop)?
        {
            nests.pop();
            nest = both;
        }
        nest.variant.install(scop);
        nests.push(nest);
        Ok(())
    }

    fn fused<'c>(
        &self,
        first: &Nest<'c>,
        second: &Nest<'c>,
        scop: &mut Scop<'c>,
    ) -> Result<Option<Nest<'c>>> {
        const FUSED: &str = "loops fused";
        let is_plain = |nest: &Nest| match nest.variant.changes[..] {
            [] => nest.variant.statements.iter().all(|each| each.origin.is_none()),
            _ => nest.variant.changes == [FUSED],
        };
        let nests = [first, second].map(|nest| &nest.variant.statements[..]);
        if !(self.options.allows(Feature::Fusion)
            && is_plain(first)
            && is_plain(second)
            && nests.into_iter().all(fusion::is_pass))
        {
            return Ok(None);
        }
        for statements in fusion::fuse(scop, nests) {
            let variant = second.variant.with(statements, Some(FUSED));
            if variant.is_legal(scop)? {
                let mut both = self.search(variant, scop)?;
                // By themselves, the nests may have gained at smaller sizes.
                if first.changes.iter().chain(&second.changes).all(|change| change == FUSED) {
                    both.demand.products[0].1 = MIN_TILED_WORK;
                }
                return Ok((both.cycles * TIE < first.cycles + second.cycles).then_some(both));
            }
        }
        Ok(None)
    }

    fn nest<'c>(&self, own: Variant<'c>, scop: &mut Scop<'c>) -> Result<Nest<'c>> {
        let own = variants::simplified(own, scop)?;
        let mut best = self.search(own.clone(), scop)?;
        self.tile_in_time(&mut best, scop);
        if best.is_tiled_in_time {
            return Ok(best);
        }
        let is_source = best.changes.is_empty() && !self.options.force;
        let to_beat = best.cycles / if is_source { MARGIN } else { TIE };
        for variant in variants::of(&own, scop, self)? {
            let other = self.search(variant, scop)?;
            if other.cycles < to_beat.min(best.cycles) {
                best = other;
            }
        }
        Ok(best)
    }

    fn search<'c>(&self, variant: Variant<'c>, scop: &mut Scop<'c>) -> Result<Nest<'c>> {
        variant.install(scop);
        let profile = Profile::of(scop, self.module, self.options)?;
        let (group, scope): (Vec<StatementId>, _) =
            (scop.statement_ids().collect(), Scope::default());
        let search = Search::new(&profile, self.machine, self.options);
        let tree = search.best(&group, &scope);
        let cycles = search.price(&tree, &scope);
        tracing::debug!(cycles, ?variant.changes, ?tree, "scheduled");
        let own = variant.changes.iter().map(|&change| change.into());
        let changes = own.chain(summary::changes(&profile, &tree)).collect();
        Ok(Nest {
            demand: summary::demand(&profile, &tree),
            variant,
            profile,
            tree,
            cycles,
            changes,
            is_tiled_in_time: false,
        })
    }

    fn tile_in_time<'c>(&self, nest: &mut Nest<'c>, scop: &Scop<'c>) {
        let Self { machine, options, .. } = *self;
        // What only passes scalars along, such as swapped pointers, keeps a loop of its own.
        let (others, sweeps): (Vec<_>, Vec<_>) = scop.statement_ids().partition(|&id| {
            scop.statement(id).touches.is_empty()
                && nest.profile.work(id).streams.iter().all(|stream| stream.strides.is_none())
        });
        let is_apart = nest.profile.dependences.iter().all(|dependence| {
            others.contains(&dependence.source) == others.contains(&dependence.sink)
        });
        let is_nested = scop.statements.iter().all(|each| each.depth() > 0);
        let has_kernel = nest.tree.leaves().iter().any(|leaf| leaf.kernel.is_some());
        if is_nested
            && is_apart
            && options.allows(Feature::Tiling)
            && (!has_kernel || options.force)
            && let Some(tiling) = stencils::tile(scop, &nest.profile, &sweeps)
        {
            for (id, skewed) in tiling.statements {
                nest.variant.statements[id.0] = skewed;
            }
            let search = Search::new(&nest.profile, machine, options);
            let rest =
                (!others.is_empty()).then(|| search.source_order(&others, &Scope::default()));
            nest.tree = Tree::sequence(rest.into_iter().chain([tiling.tree]).collect());
            nest.is_tiled_in_time = true;
            (nest.changes, nest.demand) = (vec!["skewed and tiled in time".into()], tiling.demand);
        }
    }

    /// Adds the gains that leave the order as it is.
    pub fn finish<'c>(&self, nest: &mut Nest<'c>, scop: &mut Scop<'c>) {
        nest.variant.install(scop);
        // The source's order gains from the checks alone, where what they rule out stops LLVM.
        if nest.changes.is_empty() && summary::is_obstructed(scop) {
            let scalar = Machine { loop_vector_bytes: 0, ..self.machine };
            let slow = cost::price(&nest.profile, scalar, &nest.tree, &Scope::default());
            if slow > MARGIN * nest.cycles {
                nest.changes.push("cleared for the vectorizer".into());
            }
        }
        // The profile of a nest that is tiled in time is that of the source.
        if self.options.threads && !nest.is_tiled_in_time {
            let sharer =
                threads::Sharer { scop, profile: &nest.profile, any_size: self.options.force };
            let shared = sharer.tree(&nest.tree, &Scope::default());
            if std::mem::replace(&mut nest.tree, shared) != nest.tree {
                nest.changes.push("shared among threads".into());
            }
        }
    }
}
