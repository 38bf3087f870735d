//! Moves what finishes a sum into the sum's loop, as its last step.
//!
//! ```text
//! for (i...) {                          becomes    for (i...)
//!   for (k < i) x[i] -= l[k][i]*x[k];                for (k <= i)
//!   x[i] /= l[i][i];                                   if (k < i) x[i] -= l[k][i]*x[k];
//! }                                                    else x[i] /= l[i][i];
//! ```
//!
//! The order stays the same. But where later sums need the result, as in substitutions, in
//! factorizations and in dynamic programming, only the second form lets the loops be interchanged.

use crate::loops::ir::Schedule;
use crate::loops::ir::expr::Expr;
use crate::loops::rejection::Result;
use crate::loops::search::setting::Setting;
use crate::loops::transform;

pub fn sink(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let (pieces, mut sunk) = (setting.pieces(schedule), None);
    for (index, sum) in pieces.iter().enumerate().filter(|(_, each)| each.depth() > 1) {
        let (dim, body) = (sum.depth() - 1, &sum.body);
        let later = pieces[index + 1..].iter().take_while(|each| each.loops == sum.loops[..dim]);
        let mut results =
            later.clone().flat_map(|each| each.body.writes()).filter(|write| !write.is_scalar());
        let feeds_back =
            results.any(|write| body.reads.iter().any(|read| read.array == write.array));
        if !feeds_back || body.stores.iter().all(|store| body.accumulator(store).is_none()) {
            continue;
        }
        // The innermost coordinate's value after its loop, if that moves with the outer ones.
        let geometry = setting.geometry(sum)?;
        let ends = geometry.bounds.iter().filter(|bound| bound.step(dim) == Some(-1));
        if let Some(end) =
            ends.map(|bound| bound.clone() + Expr::counter(dim) + 1).find(|end| end.depth() > 0)
        {
            let so_far = sunk.as_ref().unwrap_or(schedule);
            sunk = Some(transform::sink(
                so_far,
                &sum.slice,
                later.count(),
                &end.substitute(&sum.functions()),
            ));
        }
    }
    sunk.map_or(Ok(None), |sunk| setting.if_legal(sunk))
}
