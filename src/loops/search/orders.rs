//! Searches, from the outermost loop inwards, for the cheapest legal order of a base.
//!
//! At each level the candidates are to distribute the loops, to keep one around all of the group,
//! to expand the scalars that hold it together, or, in a perfect nest, to permute, tile or build a
//! kernel.

use std::cell::Cell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::components::{components, shared_scalars};
use super::cost::profile::{Profile, ScalarUsers};
use super::cost::scope::{Scope, is_legal};
use super::cost::tuning::{
    EXPANSION_BYTES, LONG_STRIP, MARGIN, ROW_STRIP, STRIPS, TIE, TILE_EDGE, TILES,
};
use super::cost::work::{Stream, Work};
use super::recipes::kinds;
use super::setting::Setting;
use super::{cost, kernels};
use crate::loops::dependences::{PieceId, Sign};
use crate::loops::ir::{Level, LoopKind, Mapping, Schedule, common_depth};
use crate::loops::{limits, transform};
use crate::options::Feature;

pub struct Search<'a, 'c> {
    setting: &'a Setting<'a, 'c>,
    profile: &'a Profile,
    /// The nodes and the leaves of all that was priced.
    effort: Cell<usize>,
}

/// A subtree of the base, with bands around all of it.
struct Subtree<'n> {
    schedule: &'n Schedule,
    scope: &'n Scope,
    group: Vec<PieceId>,
    /// The coordinates of those bands.
    free: Vec<usize>,
}

impl Subtree<'_> {
    /// With these loops first: the point bands in their order, and the tiles among them.
    fn arranged(&self, levels: &[Level]) -> Schedule {
        let position =
            |dim| self.free.iter().position(|&own| own == dim).expect("the loop is free");
        let order: Vec<usize> = levels
            .iter()
            .filter(|level| level.step == 1)
            .map(|level| position(level.dim))
            .collect();
        let mut dims: Vec<Option<usize>> =
            order.iter().copied().chain(0..self.free.len()).unique().map(Some).collect();
        let mut schedule = transform::permute(self.schedule, &order);
        for (at, tile) in levels.iter().enumerate().filter(|(_, level)| level.step > 1) {
            let point = dims
                .iter()
                .position(|&own| own == Some(position(tile.dim)))
                .expect("it has a point band");
            schedule = transform::tile(&schedule, at, &[(point, tile.step)]);
            dims.insert(at, None);
        }
        schedule
    }
}

impl<'a, 'c> Search<'a, 'c> {
    pub fn new(setting: &'a Setting<'a, 'c>, profile: &'a Profile) -> Self {
        Self { setting, profile, effort: Cell::new(0) }
    }

    /// The base's own order, unless another is clearly cheaper.
    pub fn best(&self, schedule: &Schedule, scope: &Scope) -> Schedule {
        let (group, (bands, body)) = (self.profile.group(schedule), schedule.outer_bands());
        let (work, levels) = (self.profile.work(group[0]), self.profile.levels(&group, &bands));
        match schedule {
            _ if self.effort.get() >= limits::SEARCH_EFFORT => return schedule.clone(),
            Schedule::Storage(mapping, _) => {
                return schedule
                    .map_children(|body| self.best(body, &scope.under([mapping], work)));
            }
            // The tiles and the blocks of a recipe stay where they are, as do the source's strips
            // and the loops around them all.
            Schedule::Band(..)
                if levels.iter().all(|level| {
                    level.step == 1
                        && !work.blocks.contains(&level.dim)
                        && !work.strips.has(level.dim)
                }) => {}
            _ => {
                return schedule.map_children(|child| {
                    self.best(child, &scope.inside(&levels[..levels.len().min(1)]))
                });
            }
        }

        let nest = Subtree {
            schedule,
            scope,
            free: levels.iter().map(|level| level.dim).collect(),
            group,
        };
        let mut candidates = Vec::new();
        if body.parts().iter().all(|part| matches!(part, Schedule::Leaf(_))) {
            candidates.extend(self.permutations(&nest));
        }
        match nest.group[..] {
            [only] if self.setting.allows(Feature::Kernels) && self.profile.may_widen(&[only]) => {
                candidates.extend(kernels::candidates(self.setting, self.profile, only, scope))
            }
            [_] => {}
            _ => candidates.extend(self.restructurings(&nest)),
        }
        let own = self.in_lanes(schedule, scope);
        let candidates =
            candidates.iter().map(|each| self.in_lanes(each, scope)).filter(|each| *each != own);

        // Simpler candidates come first.
        let priced = candidates.map(|schedule| (self.price(&schedule, scope), schedule));
        let rank = |(cycles, schedule): &(f64, Schedule)| {
            let is_tile = nest.group.len() == 1
                && schedule.leaves()[0].bands().any(|band| band.kind == LoopKind::Unrolled);
            if is_tile { cycles / TILE_EDGE } else { *cycles }
        };
        let cheapest =
            priced.reduce(|best, next| if rank(&next) * TIE < rank(&best) { next } else { best });
        let margin = if self.setting.options.force { 1.0 } else { MARGIN };
        match cheapest {
            Some((cycles, schedule)) if cycles * margin < self.price(&own, scope) => schedule,
            _ => own,
        }
    }

    fn price(&self, schedule: &Schedule, scope: &Scope) -> f64 {
        let size = |id| 20 + self.profile.work(id).steps.len();
        self.effort.set(
            self.effort.get() + self.profile.group(schedule).into_iter().map(size).sum::<usize>(),
        );
        cost::price(self.profile, self.setting.machine, schedule, scope)
    }

    fn in_lanes(&self, schedule: &Schedule, scope: &Scope) -> Schedule {
        match self.setting.machine.vector_bytes {
            0 => schedule.clone(),
            _ => kinds::mark_vectors(self.profile, schedule, scope),
        }
    }

    /// Keeps the first `count` bands, and searches what is inside them.
    fn within(&self, schedule: &Schedule, count: usize, scope: &Scope) -> Schedule {
        let levels =
            self.profile.levels(&self.profile.group(schedule), &schedule.outer_bands().0[..count]);
        transform::within(schedule, count, |body| self.best(body, &scope.inside(&levels)))
    }

    /// Each pair of loops as the innermost, with the rest in their order, untiled and tiled.
    fn permutations(&self, nest @ Subtree { scope, group, free, .. }: &Subtree) -> Vec<Schedule> {
        let live = scope.live(self.profile, group);
        let is_large = !self.profile.may_widen(group);
        let (mut untiled, mut tiled) = (Vec::new(), Vec::new());
        for (&inner, &middle) in free.iter().rev().cartesian_product(free.iter().rev()) {
            let rest = free.iter().copied().filter(|&dim| dim != inner && dim != middle);
            let order: Vec<usize> = rest.chain([middle, inner]).collect();
            if inner == middle || order != *free && !self.setting.allows(Feature::Interchange) {
                continue;
            }
            untiled.push(points(&order));
            // A jammed strip of rows only slows a reduction down.
            let may_strip = group.iter().all(|&id| {
                [middle, inner].iter().all(|&dim| self.profile.work(id).writes_move(dim))
            });
            let has_chain = live.iter().any(|each| each.signs[middle] != Sign::Zero);
            let keeps_operands = self.profile.shape.is_some()
                && group.iter().all(|&id| self.profile.work(id).keeps_operands(inner, middle));
            let last = order.len() - 2;
            let is_wanted = may_strip && (has_chain || is_large || keeps_operands);
            let least = if keeps_operands { ROW_STRIP } else { 2 * ROW_STRIP };
            if let Some(strip) = self.strip(nest, inner, least).filter(|_| is_wanted) {
                tiled.push([points(&order[..last]), vec![strip], points(&order[last..])].concat());
            }
            for (sizes, strip) in TILES.iter().filter(|_| self.setting.allows(Feature::Tiling)) {
                if strip.is_some() && (!may_strip || is_large) {
                    continue;
                }
                let is_longer = |tile: &Level| {
                    scope.extent(tile.dim, self.profile.work(group[0]).trips[tile.dim])
                        > 1.5 * tile.step as f64
                };
                let tiles =
                    [middle, inner].into_iter().zip(sizes).map(|(dim, &step)| Level { dim, step });
                let tiles: Vec<Level> = tiles.filter(is_longer).collect();
                let strip =
                    Vec::from_iter(strip.map(|step| Level { dim: inner, step }).filter(is_longer));
                for at in (0..=last).rev() {
                    let (outside, within) = (points(&order[..at]), points(&order[at..last]));
                    tiled.push(
                        [outside, tiles.clone(), within, strip.clone(), points(&order[last..])]
                            .concat(),
                    );
                }
            }
        }
        let legal =
            untiled.into_iter().chain(tiled).unique().filter(|levels| is_legal(&live, levels));
        legal.map(|levels| nest.arranged(&levels)).collect()
    }

    fn restructurings(&self, nest @ Subtree { scope, group, free, .. }: &Subtree) -> Vec<Schedule> {
        let (live, parts) =
            (scope.live(self.profile, group), components(self.profile, group, scope));
        let may_split = self.setting.allows(Feature::Fission);
        // Parts that can be split choose their own outer loop.
        let choices = if parts.len() == 1 && self.setting.allows(Feature::Interchange) {
            free
        } else {
            &free[..1]
        };
        let legal = points(choices).into_iter().filter(|&level| is_legal(&live, &[level]));
        let mut schedules: Vec<Schedule> =
            legal.map(|level| self.within(&nest.arranged(&[level]), 1, scope)).collect();
        if may_split && parts.len() > 1 {
            schedules.extend(self.by_loops(nest, &parts));
            schedules.extend(self.fissions(nest, &parts));
        } else if may_split && self.setting.allows(Feature::Expansion) {
            schedules.extend(self.expansion(nest));
        }
        // A few rows at a time stay in the cache from one inner loop to the next, and fill lanes.
        let deepest = group.iter().map(|&id| self.profile.work(id).depth()).max().unwrap_or(0);
        let strip =
            self.strip(nest, free[0], 2 * ROW_STRIP).filter(|&strip| is_legal(&live, &[strip]));
        if let Some(strip) = strip.filter(|_| may_split && scope.free(deepest).len() == 2) {
            schedules.push(self.within(&nest.arranged(&[strip]), 1, scope));
        }
        schedules
    }

    /// Of a loop that has at least so many iterations.
    fn strip(&self, nest: &Subtree, dim: usize, least: i64) -> Option<Level> {
        let is_long = |&id: &PieceId| {
            nest.scope.extent(dim, self.profile.work(id).trips[dim]) >= least as f64
        };
        let works = || nest.group.iter().map(|&id| self.profile.work(id));
        let is_scattered = |stream: &&Stream| {
            stream.strides.as_ref().is_some_and(|all| all[dim] != 0.0 && all[dim] != stream.bytes)
        };
        let fits_lanes = || {
            self.setting.allows(Feature::Kernels)
                && works().all(|work| work.suits_lanes)
                && works().flat_map(Work::streams).filter(is_scattered).count() <= limits::SCATTERED
        };
        let is_worth = self.setting.allows(Feature::Tiling)
            && nest.group.iter().any(is_long)
            && (self.profile.may_widen(&nest.group) || fits_lanes());
        is_worth.then(|| Level { dim, step: self.profile.strip(&nest.group) })
    }

    fn distributed(&self, nest: &Subtree, parts: &[Vec<PieceId>]) -> Vec<Schedule> {
        let numbered = parts
            .iter()
            .enumerate()
            .flat_map(|(number, part)| part.iter().map(move |&id| (id, number)));
        let numbers: FxHashMap<PieceId, usize> = numbered.collect();
        transform::distribute(nest.schedule, |slice| numbers[&self.profile.id(slice)])
    }

    /// In a strip, the parts of one loop's body may stay together, so that their chains overlap.
    fn by_loops(&self, nest: &Subtree, parts: &[Vec<PieceId>]) -> Option<Schedule> {
        let loops = |id| &self.profile.work(id).loops;
        let runs = parts.chunk_by(|a, b| a.iter().chain(b).all(|&id| loops(id) == loops(a[0])));
        let bodies: Vec<Vec<PieceId>> = runs.map(|run| run.concat()).collect();
        let is_in_strip = nest.scope.tiles.iter().any(|tile| tile.step == ROW_STRIP);
        (is_in_strip && (2..parts.len()).contains(&bodies.len())).then(|| {
            Schedule::sequence(
                self.distributed(nest, &bodies).iter().map(|body| self.best(body, nest.scope)),
            )
        })
    }

    /// The parts one after another: with neighbours that gain nothing left together, and without.
    fn fissions(&self, nest: &Subtree, parts: &[Vec<PieceId>]) -> [Schedule; 2] {
        let search = |(part, own): (_, Schedule)| {
            let best = self.best(&own, nest.scope);
            (part, best == self.in_lanes(&own, nest.scope), best)
        };
        let searched: Vec<(&Vec<PieceId>, bool, Schedule)> =
            parts.iter().zip(self.distributed(nest, parts)).map(search).collect();
        let rejoined = searched.chunk_by(|a, b| a.1 && b.1).map(|run| match run {
            [(_, _, best)] => best.clone(),
            _ => {
                let members: Vec<PieceId> =
                    run.iter().flat_map(|(part, ..)| part.iter().copied()).sorted().collect();
                let is_member = |slice: &_| members.binary_search(&self.profile.id(slice)).is_ok();
                transform::keep(nest.schedule, is_member).expect("a part has a piece")
            }
        });
        [
            Schedule::sequence(rejoined),
            Schedule::sequence(searched.iter().map(|(.., best)| best.clone())),
        ]
    }

    /// Tiles the group's loops, and gives its scalars a copy for each point of a tile.
    fn expansion(&self, nest @ Subtree { scope, group, free, .. }: &Subtree) -> Option<Schedule> {
        let (mut scalars, work) =
            (shared_scalars(self.profile, group, scope), self.profile.work(group[0]));
        let shared =
            group.iter().map(|&id| common_depth(&self.profile.work(id).loops, &work.loops)).min();
        scalars.retain(|scalar| Some(scalar.private) == shared && !scalar.is_partial);
        if scalars.is_empty() || free.len() > 2 {
            return None;
        }
        let bytes_of = |array, tiles: &[Level]| {
            let scalar = self.profile.scalars.iter().find(|scalar| scalar.id == array);
            tiles.iter().map(|tile| tile.step).product::<i64>()
                * scalar.map_or(0, |scalar| scalar.bytes)
        };
        let taken: i64 =
            scope.expansions.iter().map(|(array, tiles)| bytes_of(*array, tiles)).sum();
        let with_strip = |strip: i64| {
            Vec::from_iter(
                free.iter().map(|&dim| Level { dim, step: scope.tile(dim).unwrap_or(strip) }),
            )
        };
        let fits = |(strip, most): (i64, i64)| {
            let tiles = with_strip(strip);
            let own: i64 = scalars.iter().map(|each| bytes_of(each.id, &tiles)).sum();
            (taken + own <= most).then_some(tiles)
        };
        let is_streamed = |own: &Stream| {
            own.strides.iter().all(|all| {
                !all.contains(&0.0) && free.iter().all(|&dim| all[dim].abs() <= own.bytes)
            })
        };
        let streams = group.iter().all(|&id| self.profile.work(id).streams().all(is_streamed));
        let usual = STRIPS.map(|strip| (strip, EXPANSION_BYTES));
        let mut tiles = streams.then_some(LONG_STRIP).into_iter().chain(usual).find_map(fits)?;

        let bands: Vec<_> = tiles.iter().map(|tile| tile.band(&work.indices)).collect();
        let expanded = |scalar: &&ScalarUsers| Mapping::Expanded {
            array: scalar.id,
            depth: scalar.source_private,
            tiles: bands.clone(),
        };
        let mappings: Vec<Mapping> = scalars.iter().map(expanded).collect();
        tiles.retain(|tile| scope.tile(tile.dim).is_none());
        let inside = scope.inside(&tiles).under(&mappings, work);
        let helps = is_legal(&scope.live(self.profile, group), &tiles)
            && components(self.profile, group, &inside).len() > 1;
        helps.then(|| {
            transform::within(&nest.arranged(&tiles), tiles.len(), |body| {
                self.best(body, &inside).under(mappings)
            })
        })
    }
}

fn points(dims: &[usize]) -> Vec<Level> {
    dims.iter().map(|&dim| Level::point(dim)).collect()
}
