//! Shares the outermost loops that carry no dependence among threads, after Allen and Kennedy.
//!
//! Such a loop may first have to be tiled and moved outwards, or be distributed from the rest of
//! its nest. Where a nest has none, threads share the diagonals of a wavefront of tiles. Each
//! element still sees the same operations in the same order, so the bits do not change.

use itertools::Itertools;

use crate::loops::dependences::{PieceId, Sign};
use crate::loops::ir::{Kernel, Level, LoopKind, Mapping, Schedule};
use crate::loops::search::components::components;
use crate::loops::search::cost;
use crate::loops::search::cost::profile::Profile;
use crate::loops::search::cost::scope::{Scope, is_parallel};
use crate::loops::search::cost::tuning::*;
use crate::loops::search::cost::work::Work;
use crate::loops::search::setting::Setting;
use crate::loops::transform;
use crate::options::Feature;

struct Sharer<'a, 'c> {
    setting: &'a Setting<'a, 'c>,
    profile: &'a Profile,
    any_size: bool,
}

/// `None` if nothing is worth sharing.
pub fn share(setting: &Setting, profile: &Profile, schedule: &Schedule) -> Option<Schedule> {
    Sharer { setting, profile, any_size: setting.options.force }
        .schedule(schedule, &Scope::default())
}

impl Sharer<'_, '_> {
    fn schedule(&self, schedule: &Schedule, scope: &Scope) -> Option<Schedule> {
        let (group, leaves) = (self.profile.group(schedule), schedule.leaves());
        let work = self.profile.work(group[0]);
        if let ([leaf], Some((0, kernel))) =
            (&leaves[..], Kernel::read(&leaves[0].path, &self.profile.work_of(&leaves[0]).indices))
        {
            let length = |level: &Level| scope.extent(level.dim, work.trips[level.dim]);
            let axes = kernel
                .register_levels()
                .into_iter()
                .filter(|&level| self.may_share(&group, level, scope, MIN_SHARED_REGISTER_TILES));
            let shared = Some(axes.reduce(|a, b| if length(&b) > length(&a) { b } else { a })?.dim);
            return Some(
                Kernel { shared, ..kernel }
                    .around(Schedule::Leaf(leaf.slice.clone()), &work.indices),
            );
        }
        let inside = |scope: &Scope| {
            let shared = schedule
                .map_children(|child| self.schedule(child, scope).unwrap_or_else(|| child.clone()));
            Some(shared).filter(|shared| shared != schedule)
        };
        match schedule {
            // All of a block is more than its kernel.
            Schedule::Band(band, _) => (self.outermost(schedule, scope))
                .or_else(|| {
                    work.blocks
                        .contains(&work.level(band).dim)
                        .then(|| self.wavefront(schedule, scope))
                        .flatten()
                })
                .or_else(|| self.distributed(schedule, scope))
                .or_else(|| inside(&scope.inside(&[work.level(band)])))
                .or_else(|| self.wavefront(schedule, scope)),
            Schedule::Storage(mapping, _) => inside(&scope.under([mapping], work)),
            _ => inside(scope),
        }
    }

    /// With one of the bands around all of it shared, and outermost.
    fn outermost(&self, schedule: &Schedule, scope: &Scope) -> Option<Schedule> {
        let (group, levels) = self.outer_levels(schedule);
        if self.may_share(&group, levels[0], scope, MIN_SHARED_TRIPS) {
            return Some(transform::mark(schedule, 0, LoopKind::Threads));
        }
        // A kernel's masks follow the domain, so the tile must be made of whole register tiles.
        let suits_kernels = |dim: usize| {
            let leaves = schedule.leaves();
            let kernels = leaves
                .iter()
                .filter_map(|leaf| Kernel::read(&leaf.path, &self.profile.work_of(leaf).indices));
            kernels.into_iter().all(|(_, kernel)| {
                kernel.axes().all(|axis| {
                    axis.packed.is_empty() && (axis.dim != dim || SHARED_TILE % axis.width == 0)
                })
            })
        };
        let is_free = |level: &Level| {
            self.setting.allows(Feature::Tiling)
                && level.step <= ROW_STRIP
                && scope.tile(level.dim).is_none()
                && levels.iter().find(|first| first.dim == level.dim) == Some(level)
                && self.may_share(&group, *level, scope, MIN_SHARED_TRIPS)
                && suits_kernels(level.dim)
        };
        let mut hoisted = (1..levels.len()).filter(|&at| is_free(&levels[at])).map(|at| {
            transform::mark(
                &transform::tile(schedule, 0, &[(at, SHARED_TILE)]),
                0,
                LoopKind::Threads,
            )
        });
        hoisted.find(|shared| self.costs_little_more(shared, schedule, scope))
    }

    /// With the parts that threads can share split from those that they cannot.
    fn distributed(&self, schedule: &Schedule, scope: &Scope) -> Option<Schedule> {
        let parts = components(self.profile, &self.profile.group(schedule), scope);
        // The copies of an expanded array last for one of its tiles.
        let are_in_tiles = scope
            .expansions
            .iter()
            .flat_map(|(_, tiles)| tiles)
            .all(|tile| scope.tiles.contains(tile));
        if parts.len() == 1 || !are_in_tiles || !self.setting.allows(Feature::Fission) {
            return None;
        }
        let attempt = |members: Vec<PieceId>| {
            let own = transform::keep(schedule, |slice| members.contains(&self.profile.id(slice)))
                .expect("a part has a piece");
            let is_plain = matches!(own, Schedule::Band(..)) && !has_kernel(&own);
            let shared = is_plain
                .then(|| self.outermost(&own, scope).or_else(|| self.wavefront(&own, scope)))
                .flatten();
            (members, own, shared)
        };
        #[expect(clippy::result_large_err, reason = "that is how `coalesce` hands a pair back")]
        let runs = parts.into_iter().map(attempt).coalesce(|first, second| {
            let both = (first.2.is_some() == second.2.is_some())
                .then(|| attempt([&first.0[..], &second.0].concat()));
            both.filter(|both| both.2.is_some() == first.2.is_some()).ok_or((first, second))
        });
        let (own, shared): (Vec<Schedule>, Vec<Option<Schedule>>) =
            runs.map(|(_, own, shared)| (own, shared)).unzip();
        let pays = shared.iter().any(Option::is_some)
            && self.costs_little_more(&Schedule::sequence(own.clone()), schedule, scope);
        let finish = |(shared, own): (Option<Schedule>, Schedule)| {
            shared.or_else(|| self.schedule(&own, scope)).unwrap_or(own)
        };
        pays.then(|| Schedule::sequence(shared.into_iter().zip(own).map(finish)))
    }

    fn outer_levels(&self, schedule: &Schedule) -> (Vec<PieceId>, Vec<Level>) {
        let group = self.profile.group(schedule);
        let levels = self.profile.levels(&group, &schedule.outer_bands().0);
        (group, levels)
    }

    fn price(&self, schedule: &Schedule, scope: &Scope) -> f64 {
        cost::price(self.profile, self.setting.machine, schedule, scope)
    }

    fn costs_little_more(&self, new: &Schedule, old: &Schedule, scope: &Scope) -> bool {
        self.any_size || self.price(new, scope) <= SHARING_COST * self.price(old, scope)
    }

    /// The piece with the most instances in one run of a group, and their number.
    fn heaviest(&self, group: &[PieceId], scope: &Scope) -> (&Work, f64) {
        let instances = |work: &Work| {
            (0..work.depth()).map(|dim| scope.extent(dim, work.trips[dim])).product::<f64>()
        };
        let all = group.iter().map(|&id| (self.profile.work(id), instances(self.profile.work(id))));
        all.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a group has a piece")
    }

    fn may_share(&self, group: &[PieceId], level: Level, scope: &Scope, least: f64) -> bool {
        let (heaviest, instances) = self.heaviest(group, scope);
        let trips = scope.extent(level.dim, heaviest.trips[level.dim]) / level.step as f64;
        let is_large = trips >= least && instances >= MIN_SHARED_WORK as f64;
        (is_large || self.any_size && trips > 1.0)
            && is_parallel(&scope.live(self.profile, group), level.dim)
            && self.runs_anywhere(group, level, scope)
    }

    /// Whether no call could tell one thread from another, and each thread has its own copy of what
    /// is private.
    fn runs_anywhere(&self, group: &[PieceId], level: Level, scope: &Scope) -> bool {
        let has_own_copy = |array| match (
            self.profile.scalars.iter().find(|scalar| {
                scalar.id == array && scalar.users.iter().any(|user| group.contains(user))
            }),
            scope.expansion(array),
        ) {
            (_, Some(tiles)) => {
                tiles.iter().any(|tile| tile.dim == level.dim && scope.tiles.contains(tile))
            }
            (Some(scalar), None) => {
                !scalar.is_partial
                    && scalar.private > level.dim
                    && scalar.users.iter().all(|user| group.contains(user))
            }
            (None, None) => true,
        };
        group.iter().map(|&id| self.profile.work(id)).all(|work| {
            !work.has_opaque_accesses
                && !work.is_bound_to_thread
                && work.writes.iter().all(|write| has_own_copy(write.array))
        })
    }

    /// For two outer loops along which no dependence points backwards.
    fn wavefront(&self, schedule: &Schedule, scope: &Scope) -> Option<Schedule> {
        let (group, levels) = self.outer_levels(schedule);
        let ((heaviest, instances), live) =
            (self.heaviest(&group, scope), scope.live(self.profile, &group));
        let pair: [Level; 2] = levels.get(..2)?.try_into().ok()?;
        let suits = |level: &Level| {
            scope.tile(level.dim).is_none()
                && live.iter().all(|each| each.signs[level.dim] != Sign::Negative)
                && self.runs_anywhere(&group, *level, scope)
        };
        let is_large = self.any_size || instances >= MIN_SHARED_WORK as f64;
        if pair[0].dim == pair[1].dim
            || !pair.iter().all(suits)
            || !is_large
            || !self.setting.allows(Feature::Tiling)
        {
            return None;
        }
        match pair.map(|level| heaviest.blocks.contains(&level.dim)) {
            [true, true] => return Some(transform::wavefront(schedule, 0)),
            [false, false]
                if schedule.leaves().iter().all(|leaf| leaf.mappings().next().is_none()) => {}
            _ => return None,
        }

        let cycles = self.price(schedule, scope);
        let is_tile = |level: Level| level.step != 1 && level.step != ROW_STRIP;
        let least = if heaviest.is_wavefront { VECTOR_WAVE_TILE } else { WAVE_TILE };
        let sizes = |scale: i64| {
            pair.map(|level| match level.step {
                step if step > ROW_STRIP => (step / 2).min(VECTOR_WAVE_TILE[1]),
                step if is_tile(level) => step,
                _ => scale * least[usize::from(level.dim + 1 == heaviest.depth())],
            })
        };
        let is_worth = |sizes: &[i64; 2]| {
            let tiles = |at: usize| {
                scope.extent(pair[at].dim, heaviest.trips[pair[at].dim]) / sizes[at] as f64
            };
            let has_several = |at: usize| {
                tiles(at) > 2.0 || heaviest.unknown.has(pair[at].dim) && heaviest.blocks.is_empty()
            };
            self.any_size
                || has_several(0)
                    && has_several(1)
                    && cycles / (tiles(0) * tiles(1)) >= MIN_WAVE_CYCLES
        };
        let [outer, inner] = [1, 2, 4, 8].map(sizes).into_iter().find(is_worth)?;
        let mut tiled = transform::tile(schedule, 0, &[(0, outer), (1, inner)]);
        for at in [1, 0].into_iter().filter(|&at| is_tile(pair[at])) {
            tiled = transform::untile(&tiled, 2 + at);
        }
        Some(transform::wavefront(&tiled, 0))
    }
}

fn has_kernel(schedule: &Schedule) -> bool {
    schedule.leaves().iter().any(|leaf| leaf.mappings().contains(&Mapping::Promoted))
}
