//! Blocks a nest whose sums feed each other, such as a factorization or a table over intervals.
//!
//! ```text
//! for (i...) for (j < i) {              becomes    for (blocks of 32) for (i...) for (j in the block) {
//!   for (k < j)                                      for (k before the block) a[i][j] -= ...;
//!     a[i][j] -= a[i][k] * a[j][k];                  for (k in the block, k < j) a[i][j] -= ...;
//!   a[i][j] /= a[j][j];                              a[i][j] /= a[j][j];
//! }                                                }
//! ```
//!
//! In a left-looking nest, a sum belongs to the block in which it ends. Its steps in earlier
//! blocks, the *bulk*, read only what those have finished. So the search can split them off, and
//! give them a kernel. In a right-looking one, the steps are the outermost loop. Each belongs to
//! its own block, and the bulk is that of the sums that end later.
//!
//! In a table over intervals, the start of a sum falls from row to row. The rows then have blocks
//! too, and the bulk also leaves out the steps in its own block of rows.
//!
//! In a triangular product in place, only the start of a sum moves. The bulk is then in the blocks
//! after the one where it starts.

use std::rc::Rc;

use itertools::Itertools;

use super::base::below_mappings;
use super::index_sets::inhabited;
use crate::isl;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Index, Piece, Schedule, Slice, common_depth};
use crate::loops::rejection::Result;
use crate::loops::search::cost::tuning::{LEFT_LOOKING_BLOCK, RIGHT_LOOKING_BLOCK};
use crate::loops::search::cost::work::Dims;
use crate::loops::search::setting::Setting;
use crate::loops::{limits, transform};

/// A sum whose length moves with other coordinates.
struct Sum {
    /// The coordinate of its steps.
    dim: usize,
    /// It stops at the least of these.
    ends: Vec<Expr>,
    /// Its first step, if that falls as the outermost loop goes on.
    falling_start: Option<Expr>,
    /// Its first step, if it has no `ends`.
    start: Option<Expr>,
}

pub fn block(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let pieces = setting.pieces(schedule);
    let sums =
        pieces.iter().map(|piece| Sum::of(setting, piece)).collect::<isl::Result<Vec<_>>>()?;
    let Some(first) = sums.iter().flatten().next().filter(|_| pieces.len() <= limits::SPLIT_STORES)
    else {
        return Ok(None);
    };
    let is_right_looking = first.dim == 0;
    let looks_left = |sum: &Sum| match &sum.start {
        Some(start) => start.depth() == 1 && start.step(0) == Some(1),
        None => sum.ends.iter().any(|end| end.depth() <= sum.dim),
    };
    if sums
        .iter()
        .flatten()
        .any(|sum| if is_right_looking { sum.dim != 0 } else { !looks_left(sum) })
    {
        return Ok(None);
    }
    let size = if is_right_looking { RIGHT_LOOKING_BLOCK } else { LEFT_LOOKING_BLOCK };
    let index = |place: &dyn Fn(&Piece) -> Expr| {
        Index::new(
            pieces
                .iter()
                .map(|piece| (piece.statement(), place(piece).substitute(&piece.functions()))),
        )
    };
    let columns = index(&|piece| {
        nearest_end(&pieces, &sums, piece).filter(|_| !is_right_looking).unwrap_or(Expr::counter(0))
    });
    let rows = first.falling_start.as_ref().map(|start| index(&|_| -start.clone()));
    let all: Vec<&Index> = [&columns].into_iter().chain(&rows).collect();
    for places in (1..=all.len()).rev().map(|count| &all[..count]) {
        let add = |schedule: Schedule, (at, place): (usize, &&Index)| {
            transform::block(&schedule, at, place, size)
        };
        let blocked =
            below_mappings(schedule, |loops| places.iter().enumerate().fold(loops.clone(), add));
        if let Some(split) = split_bulk(setting, &blocked, &sums, places.len(), size.into())?
            && let Some(legal) = setting.if_legal(split)?
        {
            return Ok(Some(legal));
        }
    }
    Ok(None)
}

/// The same for a right-looking nest inside other loops, as a substitution for many right-hand sides
/// is. The loop over its steps moves outwards first.
pub fn block_inner(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let pieces = setting.pieces(schedule);
    let sums =
        pieces.iter().map(|piece| Sum::of(setting, piece)).collect::<isl::Result<Vec<_>>>()?;
    let is_inner = |sum: &Sum| {
        sum.dim > 0 && sum.ends.iter().chain(&sum.start).all(|own| own.depth() > sum.dim + 1)
    };
    let found = pieces.iter().zip(&sums).find_map(|(piece, sum)| {
        Some(&piece.loops[..=sum.as_ref().filter(|own| is_inner(own))?.dim])
    });
    let Some(loops) = found.filter(|_| matches!(schedule, Schedule::Band(..))) else {
        return Ok(None);
    };
    let is_inside = |piece: &Piece| piece.loops.starts_with(loops);
    let start = pieces.iter().position(is_inside).expect("the sum is inside");
    // What comes before that loop, the loop, and what comes after it.
    let group = |slice: &Rc<Slice>| {
        let at =
            pieces.iter().position(|own| Rc::ptr_eq(&own.slice, slice)).expect("it has a piece");
        if is_inside(&pieces[at]) { 1 } else { 2 * usize::from(at > start) }
    };
    let mut parts = transform::distribute(schedule, group);
    let own = usize::from(start > 0);
    let Some(blocked) = block(setting, &transform::permute(&parts[own], &[loops.len() - 1]))?
    else {
        return Ok(None);
    };
    parts[own] = blocked;
    // A back substitution often follows.
    if let Some(rest) = parts.get_mut(own + 1)
        && let Some(blocked) = block_inner(setting, rest)?
    {
        *rest = blocked;
    }
    setting.if_legal(Schedule::sequence(parts))
}

/// `added` loops over blocks are around the sums.
fn split_bulk(
    setting: &Setting,
    blocked: &Schedule,
    sums: &[Option<Sum>],
    added: usize,
    size: i128,
) -> Result<Option<Schedule>> {
    let (mut all, mut is_split) = (Vec::new(), false);
    for (piece, sum) in setting.pieces(blocked).iter().zip(sums) {
        let tests = sum.as_ref().map_or(Vec::new(), |sum| sum.bulk(piece.depth(), added, size));
        // What fails the first test, what fails only the second, and so on.
        let case = |count: usize| {
            Condition::all(
                tests[..count].iter().cloned().chain(tests.get(count).map(Condition::negated)),
            )
        };
        let mut cases: Vec<Condition> = (0..=tests.len()).map(case).collect();
        is_split |= sum.is_some() && inhabited(setting, piece, &cases)?.len() > 1;
        // The panels beside the diagonal block have independent rows or columns, for vectors and
        // threads.
        if added == 1 {
            let bulk = sum.as_ref().and_then(|_| cases.pop());
            for dim in triangular_dims(setting, piece)? {
                let is_beyond = Expr::counter(dim).at_least((Expr::counter(0) + 1) * size);
                let sides = [is_beyond.negated(), is_beyond];
                if inhabited(setting, piece, &sides)?.len() == 2 {
                    cases = cases
                        .into_iter()
                        .cartesian_product(sides)
                        .map(|(a, b)| Condition::all([a, b]))
                        .collect();
                }
            }
            cases.extend(bulk);
        }
        all.push(Some(inhabited(setting, piece, &cases)?).filter(|cases| cases.len() > 1));
    }
    let mut all = all.into_iter();
    Ok(is_split.then(|| transform::split_index_set(blocked, |_| all.next().flatten())))
}

/// The coordinates that share a bound with another, but for that of the blocks.
fn triangular_dims<'c>(setting: &Setting<'_, 'c>, piece: &Piece<'c>) -> isl::Result<Vec<usize>> {
    let geometry = setting.geometry(piece)?;
    let dims = geometry.bounds.chunks(1).map(|bound| Dims::of(bound, piece.depth()));
    let shared = Vec::from_iter(dims.filter(|own| own.count() > 1));
    Ok((1..piece.depth()).filter(|&dim| shared.iter().any(|own| own.has(dim))).collect())
}

impl Sum {
    /// The tests that its bulk passes, in the coordinates that it has in blocks.
    fn bulk(&self, depth: usize, added: usize, size: i128) -> Vec<Condition> {
        let [first, first_row] = [0, 1].map(|dim| Expr::counter(dim) * size);
        let own = &Expr::counters(depth)[added..];
        if let Some(start) = &self.start {
            return vec![match self.dim {
                0 => first.at_least(start.substitute(own)),
                dim => own[dim].clone().at_least(start.substitute(&[first + (size - 1)])),
            }];
        }
        if self.dim == 0 {
            return self
                .ends
                .iter()
                .map(|end| end.substitute(own).at_least(first.clone() + size))
                .collect();
        }
        let is_below = (added == 2).then(|| (-own[self.dim].clone()).below(first_row));
        [own[self.dim].clone().below(first)].into_iter().chain(is_below).collect()
    }

    fn of<'c>(setting: &Setting<'_, 'c>, piece: &Piece<'c>) -> isl::Result<Option<Self>> {
        let ([store], depth) = (&piece.body.stores[..], piece.depth()) else { return Ok(None) };
        let (accumulator, reads) = (piece.body.accumulator(store), &piece.body.reads);
        let is_fed = (0..reads.len()).any(|read| {
            Some(read) != accumulator
                && !reads[read].is_scalar()
                && setting.scop.is_written(reads[read].array)
        });
        let written = Dims::of(&store.write.subscripts, depth);
        let steps: Vec<usize> = (0..depth).filter(|&dim| !written.has(dim)).collect();
        let (&[dim], true) = (&steps[..], is_fed && accumulator.is_some()) else { return Ok(None) };
        let geometry = setting.geometry(piece)?;
        let with_step = |step| {
            geometry.bounds.iter().filter(move |bound| bound.step(dim) == Some(step)).cloned()
        };
        let falls = |start: &Expr| start.depth() == 1 && start.step(0) == Some(-1);
        let starts = || with_step(1).map(|bound| Expr::counter(dim) - bound);
        let falling_start = starts().find(falls).filter(|_| depth > 2);
        let ends: Vec<Expr> = with_step(-1)
            .map(|bound| bound + Expr::counter(dim) + 1)
            .filter(|end| end.depth() > 0)
            .collect();
        if ends.is_empty() {
            let start = starts().find(|start| start.depth() > 0 && depth > 2);
            return Ok(start.is_some().then_some(Self { dim, ends, falling_start: None, start }));
        }
        Ok(Some(Self { dim, ends, falling_start, start: None }))
    }
}

/// The end of the sum that shares the most loops with a piece, of those that it can name.
fn nearest_end(pieces: &[Piece], sums: &[Option<Sum>], piece: &Piece) -> Option<Expr> {
    let ends = pieces.iter().zip(sums).flat_map(|(other, sum)| {
        let shared = common_depth(&other.loops, &piece.loops);
        sum.iter().flat_map(|sum| &sum.ends).map(move |end| (shared, end))
    });
    let known = ends.filter(|(shared, end)| end.depth() <= *shared);
    known.max_by_key(|(shared, end)| (*shared, end.depth())).map(|(_, end)| end.clone())
}
