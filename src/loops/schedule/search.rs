//! Searches, from the outermost loop inwards, for the cheapest legal tree.
//!
//! At each level the candidates are to split the group, to keep one loop around all of it, to expand
//! the scalars that hold it together, or, in a perfect nest, to permute, tile or build a kernel.

use std::cell::Cell;

use super::components::{components, shared_scalars};
use super::profile::Profile;
use super::scope::{Scope, is_legal};
use super::tree::{Expansion, Leaf, Level, Tree};
use super::tuning::{EXPANSION_BYTES, MARGIN, ROW_STRIP, STRIPS, TIE, TILE_EDGE, TILES};
use super::{cost, kernels};
use crate::loops::dependences::Sign;
use crate::loops::limits;
use crate::loops::machine::Machine;
use crate::loops::model::{LoopId, StatementId, common_depth};
use crate::options::{Feature, Options};

/// Statements, in source order.
type Group<'g> = &'g [StatementId];

pub struct Search<'a> {
    profile: &'a Profile,
    machine: Machine,
    options: &'a Options,
    priced: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(profile: &'a Profile, machine: Machine, options: &'a Options) -> Self {
        Self { profile, machine, options, priced: Cell::new(0) }
    }

    pub fn price(&self, tree: &Tree, scope: &Scope) -> f64 {
        self.priced.set(self.priced.get() + 1);
        cost::price(self.profile, self.machine, tree, scope)
    }

    pub fn source_order(&self, group: Group, scope: &Scope) -> Tree {
        source_order(&self.loops(), group, scope)
    }

    fn loops(&self) -> impl Fn(StatementId) -> &'a [LoopId] {
        |id| &self.profile.work(id).loops
    }

    /// The source's order, unless another is clearly cheaper.
    pub fn best(&self, group: Group, scope: &Scope) -> Tree {
        let source = self.source_order(group, scope);
        if self.priced.get() >= limits::CANDIDATES {
            return source;
        }
        let shared = shared_depth(&self.loops(), group);
        let free = scope.free(shared);
        if free.is_empty() {
            return match group {
                [_] => source,
                _ => Tree::Sequence(
                    siblings(&self.loops(), group).map(|part| self.best(part, scope)).collect(),
                ),
            };
        }

        // Stages stay where they are, and so do the loops around them.
        if free.iter().any(|dim| self.profile.work(group[0]).stages.contains(dim)) {
            let outer = points(&free[..1]);
            return self.best(group, &scope.inside(&outer)).inside(&outer);
        }

        let mut candidates = Vec::new();
        if group.iter().all(|&id| self.profile.work(id).loops.len() == shared) {
            candidates.extend(self.permutations(group, scope, &free));
        }
        match *group {
            [only] if self.options.allows(Feature::Kernels) => {
                let may_pack = self.machine.has_scratch && self.options.allows(Feature::Packing);
                candidates.extend(kernels::candidates(
                    self.profile,
                    self.machine,
                    only,
                    scope,
                    may_pack,
                ));
            }
            [_] => {}
            _ => candidates.extend(self.restructurings(group, scope, &free)),
        }
        candidates.retain(|candidate| *candidate != source);

        // Simpler candidates come first.
        let priced = candidates.into_iter().map(|tree| (self.price(&tree, scope), tree));
        let rank = |(cycles, tree): &(f64, Tree)| {
            let is_tile = |leaf: &Leaf| leaf.kernel.is_some_and(|kernel| kernel.jam.is_some());
            let is_lone_tile = matches!(&tree.leaves()[..], [leaf] if is_tile(leaf));
            if is_lone_tile { cycles / TILE_EDGE } else { *cycles }
        };
        let cheapest =
            priced.reduce(|best, next| if rank(&next) * TIE < rank(&best) { next } else { best });
        let margin = if self.options.force { 1.0 } else { MARGIN };
        match cheapest {
            Some((cycles, tree)) if cycles * margin < self.price(&source, scope) => tree,
            _ => source,
        }
    }

    /// Each pair of loops as the innermost, with the rest in their order, untiled and tiled.
    fn permutations(&self, group: Group, scope: &Scope, free: &[usize]) -> Vec<Tree> {
        let live = scope.live(self.profile, group);
        let (mut untiled, mut tiled) = (Vec::new(), Vec::new());
        for (&inner, &middle) in
            free.iter().rev().flat_map(|a| free.iter().rev().map(move |b| (a, b)))
        {
            let rest = free.iter().copied().filter(|&dim| dim != inner && dim != middle);
            let order: Vec<usize> = rest.chain([middle, inner]).collect();
            if inner == middle || order != free && !self.options.allows(Feature::Interchange) {
                continue;
            }
            untiled.push(points(&order));
            // A strip of rows runs side by side. It only slows a reduction down.
            let reduces = |&id: &StatementId| {
                ![middle, inner].iter().all(|&dim| self.profile.work(id).write().varies.has(dim))
            };
            let has_chain = live.iter().any(|each| each.signs[middle] != Sign::Zero);
            let may_strip = !group.iter().any(reduces);
            if let Some(strip) = self.strip(group, scope, inner).filter(|_| may_strip && has_chain)
            {
                let (outside, within) = order.split_at(order.len() - 2);
                tiled.push([points(outside), vec![strip], points(within)].concat());
            }
            for (sizes, strip) in TILES.iter().filter(|_| self.options.allows(Feature::Tiling)) {
                if strip.is_some() && !may_strip {
                    continue;
                }
                let is_longer = |tile: &Level| {
                    let trips = self.profile.work(group[0]).trips[tile.dim];
                    scope.extent(tile.dim, trips) > 1.5 * tile.step as f64
                };
                let tiles =
                    [middle, inner].into_iter().zip(sizes).map(|(dim, &step)| Level { dim, step });
                let tiles: Vec<Level> = tiles.filter(is_longer).collect();
                let strip =
                    Vec::from_iter(strip.map(|step| Level { dim: inner, step }).filter(is_longer));
                let last = order.len() - 2;
                for at in (0..=last).rev() {
                    let (outside, within) = (points(&order[..at]), points(&order[at..last]));
                    tiled.push(
                        [outside, tiles.clone(), within, strip.clone(), points(&order[last..])]
                            .concat(),
                    );
                }
            }
        }
        let body = self.source_order(group, &scope.inside(&points(free)));
        let legal = untiled.into_iter().chain(tiled).filter(|levels| is_legal(&live, levels));
        legal.map(|levels| body.clone().inside(&levels)).collect()
    }

    fn restructurings(&self, group: Group, scope: &Scope, free: &[usize]) -> Vec<Tree> {
        let live = scope.live(self.profile, group);
        let parts = components(self.profile, group, scope);
        let may_split = self.options.allows(Feature::Fission);
        // Parts that can be split choose their own outer loop.
        let choices = if parts.len() == 1 && self.options.allows(Feature::Interchange) {
            free
        } else {
            &free[..1]
        };
        let legal = points(choices).into_iter().filter(|&level| is_legal(&live, &[level]));
        let mut trees: Vec<Tree> =
            legal.map(|level| self.best(group, &scope.inside(&[level])).inside(&[level])).collect();
        if may_split && parts.len() > 1 {
            trees.extend(self.by_bodies(&parts, scope));
            trees.extend(self.fissions(&parts, scope));
        } else if may_split && self.machine.has_scratch && self.options.allows(Feature::Expansion) {
            trees.extend(self.expansion(group, scope, free));
        }
        // A few rows at a time stay in the cache from one inner loop to the next, and fill lanes.
        let deepest = group.iter().map(|&id| self.profile.work(id).loops.len()).max().unwrap_or(0);
        let strip = self.strip(group, scope, free[0]).filter(|&strip| is_legal(&live, &[strip]));
        if let Some(strip) = strip.filter(|_| may_split && scope.free(deepest).len() == 2) {
            trees.push(self.best(group, &scope.inside(&[strip])).inside(&[strip]));
        }
        trees
    }

    fn strip(&self, group: Group, scope: &Scope, dim: usize) -> Option<Level> {
        let is_long = |&id: &StatementId| {
            scope.extent(dim, self.profile.work(id).trips[dim]) >= 2.0 * ROW_STRIP as f64
        };
        let is_worth = self.options.allows(Feature::Tiling) && group.iter().any(is_long);
        is_worth.then_some(Level { dim, step: ROW_STRIP })
    }

    /// In a strip, the parts of one loop's body may stay together, so that their chains overlap.
    fn by_bodies(&self, parts: &[Vec<StatementId>], scope: &Scope) -> Option<Tree> {
        let loops = self.loops();
        let runs = parts.chunk_by(|a, b| a.iter().chain(b).all(|&id| loops(id) == loops(a[0])));
        let mut bodies: Vec<Vec<StatementId>> = runs.map(|run| run.concat()).collect();
        bodies.iter_mut().for_each(|body| body.sort());
        let is_in_strip = scope.tiles.iter().any(|tile| tile.step == ROW_STRIP);
        (is_in_strip && (2..parts.len()).contains(&bodies.len()))
            .then(|| Tree::Sequence(bodies.iter().map(|body| self.best(body, scope)).collect()))
    }

    /// The parts one after another: with neighbours that gain nothing left together, and without.
    fn fissions(&self, parts: &[Vec<StatementId>], scope: &Scope) -> [Tree; 2] {
        let scheduled = parts.iter().map(|part| (part, self.best(part, scope)));
        let scheduled: Vec<_> = scheduled
            .map(|(part, tree)| (part, tree == self.source_order(part, scope), tree))
            .collect();
        let rejoined = scheduled.chunk_by(|a, b| a.1 && b.1).map(|run| match run {
            [(_, _, tree)] => tree.clone(),
            _ => {
                let mut group: Vec<StatementId> =
                    run.iter().flat_map(|(part, ..)| part.iter().copied()).collect();
                group.sort();
                self.source_order(&group, scope)
            }
        });
        [
            Tree::sequence(rejoined.collect()),
            Tree::Sequence(scheduled.into_iter().map(|(.., tree)| tree).collect()),
        ]
    }

    /// Tiles the group's loops, and gives its scalars a copy for each point of a tile.
    fn expansion(&self, group: Group, scope: &Scope, free: &[usize]) -> Option<Tree> {
        let mut scalars = shared_scalars(self.profile, group, scope);
        scalars.retain(|scalar| scalar.private == shared_depth(&self.loops(), group));
        let bytes_of = |expansion: &Expansion| {
            let scalar = self.profile.scalars.iter().find(|scalar| scalar.id == expansion.scalar);
            expansion.copies() * scalar.expect("only scalars are expanded").bytes
        };
        if scalars.is_empty() || free.len() > 2 {
            return None;
        }
        let with_strip = |strip: i64| {
            let tiles: Vec<Level> = free
                .iter()
                .map(|&dim| Level { dim, step: scope.tile(dim).unwrap_or(strip) })
                .collect();
            scalars
                .iter()
                .map(|scalar| Expansion { scalar: scalar.id, tiles: tiles.clone() })
                .collect::<Vec<_>>()
        };
        let fits = |new: &Vec<Expansion>| {
            new.iter().chain(&scope.expansions).map(bytes_of).sum::<i64>() <= EXPANSION_BYTES
        };
        let expansions = STRIPS.into_iter().map(with_strip).find(fits)?;

        let mut tiles = expansions[0].tiles.clone();
        tiles.retain(|tile| scope.tile(tile.dim).is_none());
        let mut inside = scope.inside(&tiles);
        inside.expansions.extend(expansions.iter().cloned());
        let helps = is_legal(&scope.live(self.profile, group), &tiles)
            && components(self.profile, group, &inside).len() > 1;
        helps.then(|| Tree::Expand(expansions, Box::new(self.best(group, &inside))).inside(&tiles))
    }
}

/// The statements' own loops, without those that are outside already.
pub fn source_order<'l>(
    loops: &impl Fn(StatementId) -> &'l [LoopId],
    group: Group,
    scope: &Scope,
) -> Tree {
    let levels = points(&scope.free(shared_depth(loops, group)));
    let inside = scope.inside(&levels);
    let body = match group {
        [only] => Tree::Statement(*only),
        _ => Tree::Sequence(
            siblings(loops, group).map(|part| source_order(loops, part, &inside)).collect(),
        ),
    };
    body.inside(&levels)
}

fn shared_depth<'l>(loops: &impl Fn(StatementId) -> &'l [LoopId], group: Group) -> usize {
    group.iter().map(|&id| common_depth(loops(id), loops(group[0]))).min().unwrap_or(0)
}

/// The statements and loops that stand directly inside the group's innermost common loop.
fn siblings<'g, 'l>(
    loops: &impl Fn(StatementId) -> &'l [LoopId],
    group: Group<'g>,
) -> impl Iterator<Item = Group<'g>> {
    let depth = shared_depth(loops, group);
    let inner = move |id: &StatementId| loops(*id).get(depth);
    group.chunk_by(move |a, b| inner(a).is_some() && inner(a) == inner(b))
}

fn points(dims: &[usize]) -> Vec<Level> {
    dims.iter().map(|&dim| Level::point(dim)).collect()
}
