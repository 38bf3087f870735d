//! Gives the innermost loops their kinds, where their iterations are independent.

use crate::loops::dependences::PieceId;
use crate::loops::ir::{Band, Leaf, Level, LoopKind, Mapping, Schedule};
use crate::loops::search::cost::profile::Profile;
use crate::loops::search::cost::scope::{Scope, is_parallel};
use crate::loops::search::cost::tuning::UNROLLED;
use crate::loops::search::cost::work::Work;
use crate::loops::transform;

/// Puts each strip of rows into the lanes of a vector.
pub fn mark_vectors(profile: &Profile, schedule: &Schedule, scope: &Scope) -> Schedule {
    mark(profile, schedule, scope, 0.0, &|group, level, scope| {
        let width = profile.strip(group);
        let suits = |work: &Work| {
            work.suits_lanes
                && scope.extent(level.dim, work.trips_inside(level.dim, scope.fixed))
                    == width as f64
        };
        group.iter().all(|&id| suits(profile.work(id))).then_some(LoopKind::Vector(width))
    })
}

/// LLVM unrolls a short loop, and vectorizes the one around it.
pub fn mark_parallel(profile: &Profile, schedule: &Schedule, scope: &Scope) -> Schedule {
    mark(profile, schedule, scope, UNROLLED, &|group, _, _| {
        group.iter().all(|&id| !profile.work(id).has_opaque_accesses).then_some(LoopKind::Parallel)
    })
}

/// A loop counts as innermost if those inside it have a constant length of at most `unrolled`.
fn mark(
    profile: &Profile,
    schedule: &Schedule,
    scope: &Scope,
    unrolled: f64,
    kind_of: &impl Fn(&[PieceId], Level, &Scope) -> Option<LoopKind>,
) -> Schedule {
    let below =
        |scope| schedule.map_children(|child| mark(profile, child, scope, unrolled, kind_of));
    let (band, body) = match schedule {
        Schedule::Band(band, body) => (band, body),
        Schedule::Storage(Mapping::Promoted, _) => return schedule.clone(),
        _ => return below(scope),
    };
    let group = profile.group(schedule);
    let level = profile.work(group[0]).level(band);
    let is_unrolled = |leaf: &Leaf| {
        let work = profile.work_of(leaf);
        let is_short = |band: &Band| {
            let dim = work.level(band).dim;
            band.kind == LoopKind::Serial && !work.unknown.has(dim) && work.trips[dim] <= unrolled
        };
        leaf.bands().all(is_short) && leaf.mappings().next().is_none()
    };
    let is_free = || {
        band.kind == LoopKind::Serial
            && level.step == 1
            && is_parallel(&scope.live(profile, &group), level.dim)
    };
    let is_innermost = body.leaves().iter().all(is_unrolled);
    match is_innermost.then(|| kind_of(&group, level, scope)).flatten().filter(|_| is_free()) {
        Some(kind) => transform::mark(schedule, 0, kind),
        None => below(&scope.inside(&[level])),
    }
}
