//! Skews an in-place sweep, so that several rows can run side by side as a wavefront.
//!
//! ```text
//! for (i...) for (j...)                   becomes    for (i...) for (w...)
//!   a[i][j] = a[i][j-1] + a[i-1][j+1];                 the same, at j = w - 2i;
//! ```
//!
//! The order stays the same. But each row now needs only earlier values of `w` from the rows before
//! it, so the search may move a strip of rows inside. Chains of floating-point operations then overlap.
//! Those of integers are too short for that to pay. They need vectors, and so a lag long enough that
//! each row can be loaded and stored in pieces.

use super::tuning::{STENCIL_LAG, VECTOR_LAG};
use super::widening::suits_lanes;
use crate::isl::{Dim, Result};
use crate::loops::expr::{Condition, Expr};
use crate::loops::model::{Scop, Statement};
use crate::loops::reductions::Reduction;

/// All statements, if the two innermost loops of the deepest ones both carry a dependence.
pub fn skew<'c>(scop: &Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let deepest = scop.statements.iter().max_by_key(|each| each.depth());
    let Some(Statement { loops, .. }) = deepest.filter(|each| each.depth() >= 2) else {
        return Ok(None);
    };
    // The search can split a reduction off.
    let mut body: Vec<&Statement> =
        scop.statements.iter().filter(|each| each.loops == *loops).collect();
    body.retain(|each| each.write.alignment.is_some() || Reduction::of(each).is_none());
    let has_long_chain = body.iter().any(|each| each.write.ty.is_float_or_double());
    let can_gain = |each: &&Statement| {
        each.touches.is_empty() && each.guard.is_none() && (has_long_chain || suits_lanes(each))
    };
    if !body.iter().all(can_gain) {
        return Ok(None);
    }
    let (row, column) = (loops.len() - 2, loops.len() - 1);
    let Some(least) = least_lag(scop, &body, row)? else { return Ok(None) };
    let lag = if has_long_chain { least } else { VECTOR_LAG };
    let shifted = |by: i128| {
        let mut counters: Vec<Expr> = (0..=column).map(Expr::counter).collect();
        counters[column] = Expr::counter(column) + Expr::counter(row) * by;
        counters
    };
    let skewed = |each: &Statement<'c>| match each.loops == *loops {
        true => each.reindexed(&scop.polyhedra, loops.clone(), &shifted(lag), shifted(-lag)),
        false => each.clone(),
    };
    Ok(Some(scop.statements.iter().map(skewed).collect()))
}

/// Whether a statement is skewed so far that its rows may fill the lanes of a vector.
pub fn has_vector_lag(statement: &Statement) -> bool {
    let Some(row) = statement.depth().checked_sub(2) else { return false };
    let skewed = Expr::counter(row + 1) - Expr::counter(row) * VECTOR_LAG;
    statement.origin().counters.last() == Some(&skewed)
}

/// How far each row must stay behind the last, if it must, and if it has a chain of its own.
fn least_lag(scop: &Scop, body: &[&Statement], row: usize) -> Result<Option<i128>> {
    let mut distances = scop.polyhedra.space(2).empty();
    for (writer, reader) in body.iter().flat_map(|a| body.iter().map(move |b| (a, b))) {
        for access in reader.accesses().filter(|access| access.array == writer.write.array) {
            let pairs =
                scop.relation(writer, &writer.write).then(scop.relation(reader, access).reverse());
            let both = pairs.clone().union(pairs.reverse()).with_equal_prefix(row);
            distances = distances.union(both.deltas().project_out(Dim::Out, 0, row));
        }
    }
    let occurs = |tests: [Condition; 2]| {
        Ok(!distances
            .clone()
            .intersect(scop.polyhedra.set(&Condition::all(tests), 2))
            .is_empty()?)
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
