//! Transformations of the sequences and the leaves.

use std::rc::Rc;

use itertools::Itertools;

use super::bands::reindex;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Band, Index, Schedule, Scop, Slice};

/// Puts any schedule, or none, in the place of each leaf. `None` if nothing is left.
fn replace_leaves(
    schedule: &Schedule,
    with: &mut impl FnMut(&Rc<Slice>) -> Option<Schedule>,
) -> Option<Schedule> {
    Some(match schedule {
        Schedule::Leaf(slice) => with(slice)?,
        Schedule::Band(band, body) => replace_leaves(body, with)?.inside([band.clone()]),
        Schedule::Storage(mapping, body) => replace_leaves(body, with)?.under([mapping.clone()]),
        Schedule::Sequence(children) => {
            let left: Vec<Schedule> =
                children.iter().filter_map(|child| replace_leaves(child, with)).collect();
            (!left.is_empty()).then(|| Schedule::sequence(left))?
        }
    })
}

/// The loops around some leaves alone.
pub fn keep(schedule: &Schedule, keeps: impl Fn(&Rc<Slice>) -> bool) -> Option<Schedule> {
    replace_leaves(schedule, &mut |slice| keeps(slice).then(|| Schedule::Leaf(slice.clone())))
}

/// Loop fission: each group of leaves gets a copy of the loops. Groups run in the order of their
/// numbers.
pub fn distribute(schedule: &Schedule, group_of: impl Fn(&Rc<Slice>) -> usize) -> Vec<Schedule> {
    let groups = schedule.slices().into_iter().map(&group_of).sorted().dedup();
    groups.filter_map(|group| keep(schedule, |slice| group_of(slice) == group)).collect()
}

/// Loop fusion: one outermost band stands around the bodies of both.
pub fn fuse(first: &Schedule, second: &Schedule) -> Schedule {
    let [(a, before), (b, after)] = [first, second].map(|loop_| match loop_ {
        Schedule::Band(band, body) => (band, &**body),
        _ => panic!("only loops are fused"),
    });
    let inside = |band: &Band, body: &Schedule| {
        Vec::from_iter(
            body.slices()
                .iter()
                .map(|each| (each.statement, band.index.of(each.statement).clone())),
        )
    };
    let index = Index::new([inside(a, before), inside(b, after)].concat());
    let bodies = [reindex(before, &a.index, &index), reindex(after, &b.index, &index)];
    Schedule::sequence(bodies).inside([Band { index, ..a.clone() }])
}

/// Moves the leaves that follow the innermost loop around `host` into that loop, as its iteration
/// `last`.
pub fn sink(schedule: &Schedule, host: &Rc<Slice>, count: usize, last: &Expr) -> Schedule {
    let is_around_host = |child: &Schedule| match child {
        Schedule::Band(_, body) => body.parts().contains(&Schedule::Leaf(host.clone())),
        _ => false,
    };
    let mut children = schedule.parts().to_vec();
    let Some(at) = children.iter().position(is_around_host) else {
        return schedule.map_children(|child| sink(child, host, count, last));
    };
    let moved = Schedule::sequence(children.drain(at + 1..=at + count));
    let index = Index::new(moved.slices().iter().map(|slice| (slice.statement, last.clone())));
    children[at] = fuse(&children[at], &moved.inside([Band::point(index)]));
    Schedule::sequence(children)
}

/// Splits each leaf into one for each of some conditions, which must share out its instances.
pub fn split_index_set(
    schedule: &Schedule,
    mut cases_of: impl FnMut(&Rc<Slice>) -> Option<Vec<Condition>>,
) -> Schedule {
    split(schedule, |slice| {
        let part = |case| Slice {
            filter: Condition::all([slice.filter.clone(), case]),
            ..Slice::clone(slice)
        };
        cases_of(slice).map(|cases| cases.into_iter().map(part).collect())
    })
}

/// Gives each store a leaf of its own, which computes all values that it needs.
pub fn split_bodies(schedule: &Schedule) -> Schedule {
    split(schedule, |slice| {
        let part = |&store| Slice { stores: vec![store], ..Slice::clone(slice) };
        (slice.stores.len() > 1).then(|| slice.stores.iter().map(part).collect())
    })
}

/// The same for whole statements, but with their spills: shared values are stored, and read back.
pub fn spill(scop: &Scop, schedule: &Schedule) -> Schedule {
    split(schedule, |slice| {
        let stores = &scop.statement(slice.statement).body.stores;
        let reloads = |before: usize| (0..before).filter(|&at| stores[at].is_spill).collect();
        let part =
            |store| Slice { stores: vec![store], reloads: reloads(store), ..Slice::clone(slice) };
        Some((0..stores.len()).map(part).collect())
    })
}

fn split(
    schedule: &Schedule,
    mut parts_of: impl FnMut(&Rc<Slice>) -> Option<Vec<Slice>>,
) -> Schedule {
    let mut replace = |slice: &Rc<Slice>| match parts_of(slice) {
        Some(parts) => Some(Schedule::sequence(parts.into_iter().map(Schedule::leaf))),
        None => Some(Schedule::Leaf(slice.clone())),
    };
    replace_leaves(schedule, &mut replace).expect("each leaf has a part")
}

/// Makes one leaf of adjacent ones of the same instances, so that they compute their shared values
/// once.
#[expect(clippy::result_large_err, reason = "that is how `coalesce` hands a pair back")]
pub fn join_bodies(schedule: &Schedule) -> Schedule {
    let Schedule::Sequence(children) = schedule else { return schedule.map_children(join_bodies) };
    Schedule::sequence(children.iter().map(join_bodies).coalesce(|first, second| {
        match (&first, &second) {
            (Schedule::Leaf(a), Schedule::Leaf(b))
                if (a.statement, &a.filter) == (b.statement, &b.filter)
                    && a.stores.last() < b.stores.first() =>
            {
                let stores = [&a.stores[..], &b.stores].concat();
                let reloads =
                    a.reloads.iter().chain(&b.reloads).copied().filter(|at| !stores.contains(at));
                Ok(Schedule::leaf(Slice {
                    reloads: reloads.sorted().dedup().collect(),
                    stores,
                    ..Slice::clone(a)
                }))
            }
            _ => Err((first, second)),
        }
    }))
}
