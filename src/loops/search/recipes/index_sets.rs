//! Splits an innermost loop at the one iteration that writes what all others read.
//!
//! ```text
//! for (j...)                      becomes    for (j < k) ...;  j = k: ...;  for (j > k) ...
//!   d[i][j] = f(d[i][k], ...);
//! ```
//!
//! The parts run in the source's order. Neither loop has a dependence left, so both vectorize.

use std::rc::Rc;

use itertools::Itertools;

use crate::isl;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Access, Piece, Schedule, Slice};
use crate::loops::rejection::Result;
use crate::loops::search::setting::Setting;
use crate::loops::{limits, transform};

pub fn split(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let (pieces, mut parts) =
        (setting.pieces(schedule), Vec::<(Rc<Slice>, [Vec<Condition>; 3])>::new());
    for body in
        pieces.chunk_by(|a, b| a.loops == b.loops).filter(|_| pieces.len() <= limits::SPLIT_STORES)
    {
        let Some(sides) = sides(setting, body)? else { continue };
        for piece in body {
            let [before, at, after] = sides.clone().map(|side| inhabited(setting, piece, &[side]));
            parts.push((piece.slice.clone(), [before?, at?, after?]));
        }
    }
    let split = in_parts(schedule, &parts);
    if split == *schedule { Ok(None) } else { setting.if_legal(split) }
}

/// Gives each side its own copy of the innermost loop.
fn in_parts(schedule: &Schedule, parts: &[(Rc<Slice>, [Vec<Condition>; 3])]) -> Schedule {
    let sides_of =
        |slice: &Rc<Slice>| parts.iter().find(|(own, _)| own == slice).map(|(_, sides)| sides);
    let is_split =
        |part: &Schedule| matches!(part, Schedule::Leaf(slice) if sides_of(slice).is_some());
    if !matches!(schedule, Schedule::Band(_, body) if body.parts().iter().all(is_split)) {
        return schedule.map_children(|child| in_parts(child, parts));
    }
    Schedule::sequence((0..3).filter_map(|side| {
        let cases = |slice: &Rc<Slice>| sides_of(slice).map(|sides| sides[side].clone());
        let running =
            transform::keep(schedule, |slice| cases(slice).is_some_and(|all| !all.is_empty()))?;
        Some(transform::split_index_set(&running, cases))
    }))
}

/// Those of some cases, in a piece's coordinates, that it has instances in. They are given in the
/// source's.
pub fn inhabited<'c>(
    setting: &Setting<'_, 'c>,
    piece: &Piece<'c>,
    cases: &[Condition],
) -> isl::Result<Vec<Condition>> {
    let mut kept = Vec::new();
    for case in cases {
        if !piece
            .domain
            .clone()
            .intersect(setting.scop.polyhedra.set(case, piece.depth()))
            .is_empty()?
        {
            kept.push(case.map(&|operand| operand.substitute(&piece.functions())));
        }
    }
    Ok(kept)
}

/// Before the pivot, at it, and after it.
fn sides<'c>(setting: &Setting<'_, 'c>, body: &[Piece<'c>]) -> isl::Result<Option<[Condition; 3]>> {
    let Some(dim) = body[0].depth().checked_sub(1) else { return Ok(None) };
    let stays = |read: &&Access| read.subscripts.iter().all(|each| each.step(dim) == Some(0));
    let reads: Vec<&Access> =
        body.iter().flat_map(|piece| &piece.body.reads).filter(stays).collect();
    for writer in body {
        for offset in writer
            .body
            .writes()
            .cartesian_product(&reads)
            .filter_map(|(write, read)| past_pivot(write, read, dim))
            .unique()
        {
            let sides = [offset.clone().below(0), offset.clone().equals(0), offset.at_least(1)];
            if inhabited(setting, writer, &[sides[0].clone(), sides[2].clone()])?.len() == 2 {
                return Ok(Some(sides));
            }
        }
    }
    Ok(None)
}

/// How far the coordinate is past the iteration that writes the element of a read that stands still.
fn past_pivot(write: &Access, read: &Access, dim: usize) -> Option<Expr> {
    let mut pairs =
        write.subscripts.iter().zip(&read.subscripts).filter(|_| read.array == write.array);
    let (moving, still) = pairs.find(|(written, _)| written.step(dim) != Some(0))?;
    Some((moving.clone() - still.clone()) * moving.step(dim).filter(|step| step.abs() == 1)?)
}
