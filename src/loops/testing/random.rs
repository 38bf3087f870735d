//! Small SCoPs without parameters, and transformations of them that may or may not be legal.

use fastrand::Rng;
use itertools::Itertools;

use crate::loops::ir::expr::Expr;
use crate::loops::ir::{Level, LoopKind, Piece, Schedule, Scop};
use crate::loops::transform;

/// As text. Subscripts stay within their rows.
pub fn scop(random: &mut Rng) -> String {
    let mut text = ["a", "b", "c"].map(|name| format!("array {name}[512][8]\n")).concat();
    let (mut loops, mut next) = (Vec::<(usize, String)>::new(), 0..);
    for id in 0..random.usize(1..=3) {
        loops.truncate(random.usize(..=loops.len()));
        for dim in loops.len()..random.usize(loops.len().max(1)..=3) {
            let is_triangle = dim > 0 && random.u8(..4) == 0;
            let last =
                if is_triangle { format!("i{}", dim - 1) } else { random.u8(2..=3).to_string() };
            loops.push((next.next().expect("it has no end"), format!("0 <= i{dim} <= {last}")));
        }
        let names = loops.iter().map(|(id, _)| format!("L{id}")).join(" ");
        let bounds = loops.iter().map(|(_, bounds)| bounds).join(" and ");
        text += &format!(
            "S{id} in {names} {{ [{}] : {bounds} }}\n",
            Expr::counters(loops.len()).iter().join(", ")
        );
        for _ in 0..random.usize(1..=2) {
            let [to, first, second] = [(); 3].map(|()| element(random, loops.len()));
            text += &format!("{to} = fsub({first}, {second})\n");
        }
    }
    text
}

fn element(random: &mut Rng, depth: usize) -> String {
    let name = ["a", "b", "c"][random.usize(..3)];
    let [row, column] = [2, 1].map(|from_end| {
        let usual = Expr::counter(depth.saturating_sub(from_end));
        let other = Expr::counter(random.usize(..depth));
        let moving = match random.u8(..10) {
            0 => other,
            1 => usual * 2,
            2 => usual + other,
            _ => usual,
        };
        moving + [1, 1, 1, 0, 2][random.usize(..5)]
    });
    format!("{name}[{row}][{column}]")
}

/// The source's schedule after a few transformations. Each instance still has a time of its own.
pub fn schedule(random: &mut Rng, scop: &Scop) -> Schedule {
    let mut schedule = Schedule::of(scop);
    for _ in 0..random.usize(1..=5) {
        let next = somewhere(random, &schedule);
        let has_bands = |leaf| {
            Piece::of(scop, leaf).is_some_and(|piece| {
                leaf.bands().all(|band| Level::of(band, &piece.indices).is_some())
            })
        };
        if next.leaves().iter().all(has_bands) {
            schedule = next;
        }
    }
    schedule
}

fn somewhere(random: &mut Rng, schedule: &Schedule) -> Schedule {
    let (bands, body) = schedule.outer_bands();
    let is_deeper = body.parts().iter().any(|part| matches!(part, Schedule::Band(..)));
    match schedule {
        Schedule::Band(..) if is_deeper && random.bool() => {
            transform::within(schedule, bands.len(), |body| somewhere(random, body))
        }
        Schedule::Band(..) => of_bands(random, schedule),
        Schedule::Sequence(children) => {
            let (mut children, at) = (children.clone(), random.usize(..children.len()));
            match &children[at..] {
                [first @ Schedule::Band(..), second @ Schedule::Band(..), ..] if random.bool() => {
                    children[at] =
                        transform::fuse(first, &transform::shift(second, random.i128(0..=2)));
                    children.remove(at + 1);
                }
                _ => children[at] = somewhere(random, &children[at]),
            }
            Schedule::sequence(children)
        }
        _ => schedule.clone(),
    }
}

fn of_bands(random: &mut Rng, schedule: &Schedule) -> Schedule {
    let bands = schedule.outer_bands().0;
    let (at, other) = (random.usize(..bands.len()), random.usize(..bands.len()));
    let (index, are_points) = (&bands[at].index, bands.iter().all(|band| band.tile == 1));
    match random.u8(..9) {
        0 | 1 if are_points => transform::permute(schedule, &[at]),
        2 if are_points => {
            transform::tile(schedule, random.usize(..=at), &[(at, random.i64(2..=3))])
        }
        3 if at != other => {
            transform::skew(schedule, index, &bands[other].index, random.i128(1..=2))
        }
        4 => transform::reindex(schedule, index, &index.map(|_, function| -function)),
        5 => transform::mark(schedule, at, LoopKind::Parallel),
        6 => {
            let is_low = Expr::counter(0).at_most(1);
            transform::split_index_set(schedule, |slice| {
                (slice.filter == true.into() && random.bool())
                    .then(|| vec![is_low.clone(), is_low.negated()])
            })
        }
        7 if are_points && bands.len() > 1 => {
            let diagonals =
                transform::wavefront(&transform::tile(schedule, 0, &[(0, 2), (1, 2)]), 0);
            transform::mark(&diagonals, 1, LoopKind::Parallel)
        }
        _ => {
            let split = transform::split_bodies(schedule);
            let groups: Vec<_> =
                split.slices().into_iter().map(|slice| (slice, random.usize(..2))).collect();
            let group_of =
                |slice: &_| groups.iter().find(|(own, _)| *own == slice).expect("it is a leaf").1;
            Schedule::sequence(transform::distribute(&split, group_of))
        }
    }
}
