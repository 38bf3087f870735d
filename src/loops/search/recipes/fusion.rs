//! Joins adjacent loops that pass over the same array, so that it comes from memory once.
//!
//! ```text
//! for (i...) for (j...) S0(a[i][j]);    becomes    for (i...) {
//! for (i...) for (j...) S1(a[j][i]);                 for (j...) S0(a[i][j]);
//!                                                    for (j...) S1(a[i][j]); }
//! ```
//!
//! Only the loops over rows are joined. The second lags behind the first as far as its dependences
//! need.

use itertools::Itertools;

use crate::isl::{self, Dim};
use crate::loops::ir::{Access, ArrayId, Band, Piece, Schedule, Scop};
use crate::loops::rejection::Result;
use crate::loops::search::cost::tuning::{FUSION_LAG, MIN_FUSED_ROW};
use crate::loops::search::cost::work::Dims;
use crate::loops::search::setting::{Distance, Setting};
use crate::loops::{limits, transform};

/// An access that moves with all loops of its piece.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Traversal {
    array: ArrayId,
    /// The loop that chooses its row.
    row: usize,
    depth: usize,
}

pub fn outermost(
    setting: &Setting,
    first: &Schedule,
    second: &Schedule,
) -> Result<Option<Schedule>> {
    pair(setting, &[], first, second)?.map_or(Ok(None), |fused| setting.if_legal(fused))
}

/// Fuses the loops that stand side by side in the body of another, at any depth.
pub fn inner(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    if schedule.slices().len() > limits::SPLIT_STORES {
        return Ok(None);
    }
    let fused = inside(setting, &mut Vec::new(), schedule)?;
    if fused == *schedule { Ok(None) } else { setting.if_legal(fused) }
}

fn inside(setting: &Setting, outer: &mut Vec<Band>, schedule: &Schedule) -> isl::Result<Schedule> {
    Ok(match schedule {
        Schedule::Band(band, body) => {
            outer.push(band.clone());
            inside(setting, outer, body)?.inside(outer.pop())
        }
        Schedule::Storage(mapping, body) => inside(setting, outer, body)?.under([mapping.clone()]),
        Schedule::Sequence(children) => {
            let mut joined = Vec::<Schedule>::new();
            for child in children {
                let child = inside(setting, outer, child)?;
                match joined
                    .last()
                    .map(|last| pair(setting, outer, last, &child))
                    .transpose()?
                    .flatten()
                {
                    Some(both) => *joined.last_mut().expect("it was fused") = both,
                    None => joined.push(child),
                }
            }
            Schedule::sequence(joined)
        }
        Schedule::Leaf(_) => schedule.clone(),
    })
}

/// Two loops inside some others.
fn pair(
    setting: &Setting,
    outer: &[Band],
    first: &Schedule,
    second: &Schedule,
) -> isl::Result<Option<Schedule>> {
    let (depth, pieces) =
        (outer.len(), |nest: &Schedule| setting.pieces(&nest.clone().inside(outer.to_vec())));
    for nest in [first, second] {
        // A row stays in the cache from one loop to the next, and apart they vectorize better.
        if !matches!(nest, Schedule::Band(..))
            || depth > 0 && !has_long_rows(setting, &pieces(nest), depth + 1)?
        {
            return Ok(None);
        }
    }
    let [a, b] = [first, second].map(|nest| passes(&pieces(nest), depth));
    let shared = a.iter().cartesian_product(&b).filter(|(a, b)| a.array == b.array);
    let Some((a, b)) = shared.min_by_key(|(a, b)| std::cmp::Reverse(a.depth.min(b.depth))) else {
        return Ok(None);
    };
    let by_rows = |nest: &Schedule, pass: &Traversal| {
        (pass.row - depth < nest.outer_bands().0.len())
            .then(|| transform::permute(nest, &[pass.row - depth]))
    };
    let (Some(first), Some(second)) = (by_rows(first, a), by_rows(second, b)) else {
        return Ok(None);
    };

    let ([earlier, later], mut lag) = ([&first, &second].map(pieces), None);
    let both = [&earlier, &later].map(Vec::from_iter);
    for distances in setting.dependences.distances([&both[0], &both[1]], depth + 1, None)? {
        let within = (0..depth)
            .fold(distances, |set, dim| set.fix(Dim::Out, dim, setting.scop.polyhedra.number(0)));
        if !within.is_empty()? {
            lag = lag.max(Some(within.least(depth).finite()?.map_or(i64::MAX, |least| -least)));
        }
    }
    let lag = lag.unwrap_or(0).max(-FUSION_LAG);
    Ok((lag <= FUSION_LAG).then(|| transform::fuse(&first, &transform::shift(&second, lag.into()))))
}

/// The number of loops down to the innermost that joins several of the source's.
pub fn depth(scop: &Scop, schedule: &Schedule) -> usize {
    fn from(scop: &Scop, schedule: &Schedule, outer: usize) -> usize {
        match schedule {
            Schedule::Band(_, body) => {
                let slices = body.slices().into_iter();
                let mut loops =
                    slices.filter_map(|each| scop.statement(each.statement).loops.get(outer));
                from(scop, body, outer + 1).max(if loops.all_equal() { 0 } else { outer + 1 })
            }
            Schedule::Storage(_, body) => from(scop, body, outer),
            Schedule::Sequence(all) => {
                all.iter().map(|each| from(scop, each, outer)).max().unwrap_or(0)
            }
            Schedule::Leaf(_) => 0,
        }
    }
    from(scop, schedule, 0)
}

/// Whether the loops inside the `outer` ones may run for long enough to be prefetched by themselves.
fn has_long_rows<'c>(
    setting: &Setting<'_, 'c>,
    pieces: &[Piece<'c>],
    outer: usize,
) -> isl::Result<bool> {
    let length = |each: &Distance| match *each {
        Distance::Bounded(most) => most as f64 + 1.0,
        _ => f64::INFINITY,
    };
    let is_long =
        |all: &[Distance]| all.iter().map(length).product::<f64>() >= MIN_FUSED_ROW as f64;
    let geometries = pieces.iter().map(|piece| setting.geometry(piece));
    geometries.process_results(|mut all| all.any(|each| is_long(&each.distances[outer..])))
}

/// None, unless the nest touches each element of its largest arrays only a few times. The first
/// `outer` loops do not count.
fn passes(pieces: &[Piece], outer: usize) -> Vec<Traversal> {
    let of = |piece: &Piece| {
        let depth = piece.depth();
        let pass = |access: &Access| {
            let moves = Dims::of(&access.subscripts, depth);
            let mut loops = access
                .subscripts
                .iter()
                .flat_map(|at| (outer..depth).filter(|&dim| at.step(dim) != Some(0)));
            let is_pass = !access.is_scalar() && (outer..depth).all(|dim| moves.has(dim));
            loops.next().filter(|_| is_pass).map(|row| Traversal {
                array: access.array,
                row,
                depth,
            })
        };
        piece.body.accesses().filter_map(pass).collect::<Vec<Traversal>>()
    };
    let deepest = pieces.iter().map(Piece::depth).max().unwrap_or(0);
    let is_pass = pieces.iter().all(|piece| {
        piece.depth() < deepest
            || !of(piece).is_empty()
            || piece.body.accesses().all(|each| each.is_scalar())
    });
    let all = pieces.iter().filter(|piece| is_pass && piece.depth() >= deepest.min(outer + 2));
    all.flat_map(of).unique().collect()
}
