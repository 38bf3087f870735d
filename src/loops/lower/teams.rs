//! Lowers a loop that threads share.

use itertools::Itertools;

use super::placed::Placed;
use crate::loops::ir::code::{Code, Team};
use crate::loops::ir::expr::{Expr, Interval};
use crate::loops::ir::{Band, Level, LoopKind, Scop, Turn};
use crate::loops::rejection::Result;
use crate::loops::search::{MIN_SHARED_WORK, NOMINAL_SIZE};

/// `body` has some leaves, and runs the values from `Team::FIRST` to `Team::LAST`.
pub fn lower<'c>(
    scop: &Scop<'c>,
    leaves: &[&Placed<'_, 'c>],
    range: Interval,
    step: i64,
    body: Code,
    any_size: bool,
) -> Result<Code> {
    if let Some(shared) = shared_diagonal(leaves[0]) {
        // Each tile is worth a thread. Tiles have the same work, and blocks do not.
        let (is_worth, is_uneven) =
            (range.first.clone().below(range.last.clone()), shared.tile == 1);
        return Ok(Code::Threads(Team { range, step, is_uneven, is_worth }, Box::new(body)));
    }
    let mut all = Vec::new();
    for &placed in leaves {
        all.push((placed, caps(scop, placed)?));
    }
    let instances = |caps: &[(usize, Option<i64>)]| {
        caps.iter().map(|(_, cap)| cap.map_or(NOMINAL_SIZE, |cap| cap as f64)).product::<f64>()
    };
    let (heaviest, caps) = all
        .iter()
        .max_by(|a, b| instances(&a.1).total_cmp(&instances(&b.1)))
        .expect("a loop has a leaf");

    let (polyhedra, domain, mut instances) =
        (&scop.polyhedra, &heaviest.piece.domain, Expr::from(1));
    let fork = heaviest.leaf.fork().expect("threads share a band");
    let shared = heaviest.piece.level(heaviest.leaf.path[fork].band().expect("it is one"));
    // A kernel's range is in points, and any other in the values of its loop.
    let unit = if fork < heaviest.outside { shared.step } else { 1 };
    let shared = shared.dim;
    for &(dim, cap) in caps.iter().filter(|_| !any_size) {
        let length = |Interval { first, last }| last - first + 1;
        let length = if dim == shared {
            length(range.clone()) * i128::from(unit)
        } else {
            length(polyhedra.range(&Expr::counter(dim), domain)?)
        };
        instances = instances
            * cap.into_iter().fold(length, |length, cap| length.lesser(i128::from(cap).into()));
    }
    let is_slanted = |bound: &Expr| {
        let has = |dim| bound.step(dim) != Some(0);
        has(shared) && caps.iter().any(|&(dim, _)| dim != shared && has(dim))
    };
    let is_uneven = polyhedra.inequalities(domain)?.is_none_or(|all| all.iter().any(is_slanted));
    let is_worth = if any_size { true.into() } else { instances.at_least(MIN_SHARED_WORK) };
    Ok(Code::Threads(Team { range, step, is_uneven, is_worth }, Box::new(body)))
}

/// The band that threads share, if it runs along one diagonal of a wavefront.
fn shared_diagonal<'s>(placed: &Placed<'s, '_>) -> Option<&'s Band> {
    let id = placed.piece.statement();
    placed.bands().tuple_windows().find_map(|(diagonal, shared, other)| {
        let is_sum = diagonal.value(id) == shared.value(id) + other.value(id);
        (shared.kind == LoopKind::Threads && is_sum).then_some(shared)
    })
}

/// The coordinates that have their loops inside the shared one, each with the most values that it
/// takes there.
fn caps<'c>(scop: &Scop<'c>, placed: &Placed<'_, 'c>) -> Result<Vec<(usize, Option<i64>)>> {
    let before = &placed.leaf.path[..placed.leaf.fork().expect("threads share a band")];
    let outside: Vec<Level> =
        before.iter().filter_map(Turn::band).map(|band| placed.piece.level(band)).collect();
    let mut caps = Vec::new();
    for dim in (0..placed.piece.depth()).filter(|&dim| !outside.contains(&Level::point(dim))) {
        let longest =
            placed.piece.distances(scop, dim).greatest(dim).finite()?.map(|distance| distance + 1);
        let tiles = outside.iter().filter(|level| level.dim == dim).map(|level| level.step);
        caps.push((dim, tiles.chain(longest).min()));
    }
    Ok(caps)
}
