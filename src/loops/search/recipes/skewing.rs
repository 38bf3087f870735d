//! Skews an in-place sweep, so that several rows can be jammed into one loop, as a wavefront.
//!
//! ```text
//! for (i...) for (j...)                   becomes    for (i...) for (w...)
//!   a[i][j] = a[i][j-1] + a[i-1][j+1];                 the same, at j = w - 2i;
//! ```
//!
//! The order stays the same. But each row now needs only earlier values of `w` from the rows before
//! it, so the search may move a strip of rows inside. Chains of floating-point operations then
//! overlap. Those of integers are too short for that to pay. They need vectors, and so a lag long
//! enough that each row can be loaded and stored in pieces.

use crate::isl::{self, Dim};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Piece, Schedule};
use crate::loops::rejection::Result;
use crate::loops::search::cost::tuning::{STENCIL_LAG, VECTOR_LAG};
use crate::loops::search::setting::Setting;
use crate::loops::transform;

/// Applies where the two innermost loops of the deepest pieces both carry a dependence.
pub fn skew(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let pieces = setting.pieces(schedule);
    let Some(deepest) =
        pieces.iter().max_by_key(|each| each.depth()).filter(|each| each.depth() >= 2)
    else {
        return Ok(None);
    };
    // The search can split a reduction off.
    let is_reduction = |piece: &Piece| {
        piece.body.stores.iter().all(|each| each.write.is_scalar() && each.reduction.is_some())
    };
    let body: Vec<&Piece> =
        pieces.iter().filter(|each| each.loops == deepest.loops && !is_reduction(each)).collect();
    let has_long_chain =
        body.iter().flat_map(|each| each.body.writes()).any(|write| write.ty.is_float());
    let can_gain = |piece: &&Piece| {
        setting.scop.is_transparent(&piece.body)
            && piece.body.stores.iter().all(|each| each.guard.is_none())
            && (has_long_chain || piece.body.suits_lanes())
    };
    let row = deepest.depth() - 2;
    let least = if body.iter().all(can_gain) { least_lag(setting, &body, row)? } else { None };
    let Some(lag) = least.map(|least| if has_long_chain { least } else { VECTOR_LAG }) else {
        return Ok(None);
    };
    setting.if_legal(transform::skew(
        schedule,
        &deepest.indices[row + 1],
        &deepest.indices[row],
        lag,
    ))
}

/// How far each row must stay behind the last, if it must, and if it has a chain of its own.
fn least_lag(setting: &Setting, body: &[&Piece], row: usize) -> isl::Result<Option<i128>> {
    let (polyhedra, all) =
        (&setting.scop.polyhedra, setting.dependences.distances([body, body], row + 2, None)?);
    let within = all
        .into_iter()
        .map(|set| (0..row).fold(set, |set, dim| set.fix(Dim::Out, dim, polyhedra.number(0))));
    let distances = within
        .fold(polyhedra.space(2).empty(), |all, set| all.union(set.project_out(Dim::Out, 0, row)));
    let occurs = |tests: [Condition; 2]| {
        distances
            .clone()
            .intersect(polyhedra.set(&Condition::all(tests), 2))
            .is_empty()
            .map(|is_empty| !is_empty)
    };
    let [down, right] = [0, 1].map(Expr::counter);
    if !occurs([down.clone().equals(0), right.clone().at_least(1)])? {
        return Ok(None);
    }
    for lag in 0..=STENCIL_LAG {
        if !occurs([down.clone().at_least(1), (right.clone() + down.clone() * lag).at_most(0)])? {
            return Ok((lag > 0).then_some(lag));
        }
    }
    Ok(None)
}
