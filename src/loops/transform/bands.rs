//! Transformations of the bands. Positions count a schedule's outer bands, from the outermost.

use crate::loops::ir::{Band, Index, LoopKind, Schedule};

/// Changes the list of the outer bands.
fn edit(schedule: &Schedule, change: impl FnOnce(&mut Vec<Band>)) -> Schedule {
    let (bands, body) = schedule.outer_bands();
    let mut bands = bands.into_iter().cloned().collect();
    change(&mut bands);
    body.clone().inside(bands)
}

/// Transforms what is inside the first `count` bands.
pub fn within(
    schedule: &Schedule,
    count: usize,
    change: impl FnOnce(&Schedule) -> Schedule,
) -> Schedule {
    match schedule {
        Schedule::Band(band, body) if count > 0 => {
            within(body, count - 1, change).inside([band.clone()])
        }
        _ => change(schedule),
    }
}

/// Puts some bands first, in this order. The others keep theirs.
pub fn permute(schedule: &Schedule, order: &[usize]) -> Schedule {
    edit(schedule, |bands| {
        let rest = (0..bands.len()).filter(|at| !order.contains(at));
        *bands = order.iter().copied().chain(rest).map(|at| bands[at].clone()).collect();
    })
}

/// Adds loops over the tiles of some bands, each with its size, before the band at a position.
pub fn tile(schedule: &Schedule, position: usize, tiles: &[(usize, i64)]) -> Schedule {
    edit(schedule, |bands| {
        let tiles: Vec<Band> = tiles.iter().map(|&(at, size)| bands[at].tiled(size)).collect();
        bands.splice(position..position, tiles);
    })
}

/// Takes a loop over tiles away.
pub fn untile(schedule: &Schedule, position: usize) -> Schedule {
    edit(schedule, |bands| assert!(bands.remove(position).tile > 1, "only a tile can go"))
}

/// Adds a loop over blocks of the values of some function, which need not have a loop itself.
pub fn block(schedule: &Schedule, position: usize, function: &Index, size: i64) -> Schedule {
    edit(schedule, |bands| {
        bands.insert(position, Band::point(function.map(|_, each| each.floor(size))))
    })
}

pub fn mark(schedule: &Schedule, position: usize, kind: LoopKind) -> Schedule {
    edit(schedule, |bands| bands[position].kind = kind)
}

/// Runs the two loops over tiles at a position diagonal by diagonal. If they could be interchanged,
/// the tiles of a diagonal are independent, and threads share them.
pub fn wavefront(schedule: &Schedule, position: usize) -> Schedule {
    edit(schedule, |bands| {
        let [outer, inner] = [position, position + 1].map(|at| bands[at].clone());
        let diagonal = Index::new(schedule.slices().iter().map(|slice| {
            (slice.statement, outer.value(slice.statement) + inner.value(slice.statement))
        }));
        bands.splice(
            position..position + 2,
            [Band::point(diagonal), inner.marked(LoopKind::Threads), outer],
        );
    })
}

/// Gives the point band and the tiles of one index another, at any depth.
pub fn reindex(schedule: &Schedule, old: &Index, new: &Index) -> Schedule {
    match schedule.map_children(|child| reindex(child, old, new)) {
        Schedule::Band(band, body) if band.index.is(old) => {
            Schedule::Band(Band { index: new.clone(), ..band }, body)
        }
        other => other,
    }
}

/// Adds a multiple of an outer index to an inner one. That alone keeps the order.
pub fn skew(schedule: &Schedule, inner: &Index, outer: &Index, factor: i128) -> Schedule {
    reindex(schedule, inner, &inner.map(|id, own| own + outer.of(id).clone() * factor))
}

/// Adds a number to the index of the outermost band.
pub fn shift(schedule: &Schedule, by: i128) -> Schedule {
    let index = &schedule.outer_bands().0[0].index;
    reindex(schedule, index, &index.map(|_, own| own + by))
}
