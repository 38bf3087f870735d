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

use crate::isl::{Dim, Result};
use crate::loops::expr::{Atom, Expr};
use crate::loops::model::{Scop, Statement};

/// All statements, if some could be moved.
pub fn sink<'c>(scop: &Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let (mut all, mut has_moved) = (scop.statements.clone(), false);
    for (index, sum) in scop.statements.iter().enumerate().filter(|(_, each)| each.depth() > 1) {
        let (dim, later) = (sum.depth() - 1, &mut all[index + 1..]);
        let count = later.iter().take_while(|each| each.loops == sum.loops[..dim]).count();
        let feeds_back = later[..count].iter().any(|each| {
            each.write.alignment.is_some()
                && sum.reads.iter().any(|read| read.array == each.write.array)
        });
        let mut body = scop.statements.iter().filter(|each| each.loops.starts_with(&sum.loops));
        let Some(end) = (feeds_back && sum.accumulator().is_some())
            .then(|| end_of(scop, sum))
            .transpose()?
            .flatten()
        else {
            continue;
        };
        let before_end = scop.polyhedra.set(&Expr::counter(dim).below(end.clone()), dim + 1);
        if !body.try_fold(true, |all, each| {
            Ok(all && each.depth() == dim + 1 && each.domain.is_subset(&before_end)?)
        })? {
            continue;
        }
        let last_step = scop.polyhedra.set(&Expr::counter(dim).equals(end), dim + 1);
        for finish in &mut later[..count] {
            finish.domain =
                finish.domain.clone().add_dims(Dim::Out, 1).intersect(last_step.clone());
            finish.loops = sum.loops.clone();
        }
        has_moved = true;
    }
    Ok(has_moved.then_some(all))
}

/// The innermost counter's value after its loop, if that moves with the outer counters.
fn end_of<'c>(scop: &Scop<'c>, sum: &Statement<'c>) -> Result<Option<Expr>> {
    let dim = sum.depth() - 1;
    let bounds = scop.polyhedra.inequalities(&sum.domain)?.unwrap_or_default().into_iter();
    let upper = bounds.filter(|bound| bound.slope(&Atom::Counter(dim)) == Some((-1).into()));
    Ok(upper.map(|bound| bound + Expr::counter(dim) + 1).find(|end| end.depth() > 0))
}
