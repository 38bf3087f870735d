//! Skews an in-place sweep, so that several rows can run side by side as a wavefront.
//!
//! ```text
//! for (i...) for (j...)                   becomes    for (i...) for (w...)
//!   a[i][j] = a[i][j-1] + a[i-1][j+1];                 the same, at j = w - 2i;
//! ```
//!
//! The order stays the same. But each row now needs only earlier values of `w` from the rows before
//! it, so the search may move a strip of rows inside, where their chains of operations overlap.

use super::tuning::STENCIL_LAG;
use crate::isl::{Dim, Result};
use crate::loops::expr::Expr;
use crate::loops::model::{Scop, Statement, Storage};

/// All statements, if the two innermost loops of the deepest ones both carry a dependence.
pub fn skew<'c>(scop: &Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let deepest = scop.statements.iter().max_by_key(|each| each.depth());
    let Some(Statement { loops, .. }) = deepest.filter(|each| each.depth() >= 2) else {
        return Ok(None);
    };
    let (row, column) = (loops.len() - 2, loops.len() - 1);
    let body = || scop.statements.iter().filter(|each| each.loops == *loops);
    let is_scalar = |each: &Statement| matches!(scop.array(each.write.array).storage, Storage::Scalar { private, .. } if private <= column);
    if body().any(|each| {
        is_scalar(each)
            || !each.touches.is_empty()
            || each.accumulator().is_some() && each.write.subscripts.len() < 2
    }) {
        return Ok(None);
    }

    let mut distances = scop.polyhedra.space(2).empty();
    for (writer, reader) in body().flat_map(|a| body().map(move |b| (a, b))) {
        for access in reader.accesses().filter(|access| access.array == writer.write.array) {
            let pairs =
                scop.relation(writer, &writer.write).then(scop.relation(reader, access).reverse());
            let both = pairs.clone().union(pairs.reverse()).with_equal_prefix(row);
            distances = distances.union(both.deltas().project_out(Dim::Out, 0, row));
        }
    }
    let is_met = |condition| {
        Ok(!distances.clone().intersect(scop.polyhedra.set(&condition, 2)).is_empty()?)
    };
    let (down, right) = (Expr::counter(0), Expr::counter(1));
    let both = |a, b| crate::loops::expr::Condition::all([a, b]);
    if !is_met(both(down.clone().equals(0), right.clone().at_least(1)))? {
        return Ok(None);
    }
    for lag in 0..=STENCIL_LAG {
        let ahead = right.clone() + down.clone() * lag;
        if is_met(both(down.clone().at_least(1), ahead.at_most(0)))? {
            continue;
        }
        let shifted = |sign: i128| {
            let mut counters: Vec<Expr> = (0..=column).map(Expr::counter).collect();
            counters[column] = Expr::counter(column) + Expr::counter(row) * (sign * lag);
            counters
        };
        let skewed = |each: &Statement<'c>| match each.loops == *loops {
            true => each.reindexed(&scop.polyhedra, loops.clone(), &shifted(1), shifted(-1)),
            false => each.clone(),
        };
        return Ok((lag > 0).then(|| scop.statements.iter().map(skewed).collect()));
    }
    Ok(None)
}
