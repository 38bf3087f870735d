//! Counts a loop over a sliding window from the window's centre.
//!
//! ```text
//! for (k = max(0, i - r); k <= min(n, i + r); k++)   becomes   for (d = -r; d <= r; d++)
//!   s += w[k - i] * a[k];                                        if (0 <= i + d <= n) s += w[d] * a[i + d];
//! ```
//!
//! The order stays the same, but now all values of `i` take their steps together.

use super::{LoopId, Statement};
use crate::isl::Result;
use crate::loops::expr::Expr;
use crate::loops::polyhedra::Polyhedra;

pub fn centre<'c>(polyhedra: &Polyhedra<'c>, statements: &mut [Statement<'c>]) -> Result<()> {
    let deepest = statements.iter().map(Statement::depth).max().unwrap_or(0);
    for dim in 1..deepest {
        let loop_of = |statement: &Statement| statement.loops.get(dim).copied();
        for inside in statements.chunk_by_mut(|a, b| loop_of(a) == loop_of(b)) {
            let Some(heaviest) =
                inside.iter().filter(|each| each.depth() > dim).max_by_key(|each| each.depth())
            else {
                continue;
            };
            let Some(outer) = centre_of(polyhedra, heaviest, dim)? else { continue };
            for statement in inside {
                let moved = |by: i128| {
                    let mut counters: Vec<Expr> =
                        (0..statement.depth()).map(Expr::counter).collect();
                    counters[dim] = Expr::counter(dim) + Expr::counter(outer) * by;
                    counters
                };
                let loops: Vec<LoopId> = statement.loops.clone();
                *statement = Statement {
                    origin: None,
                    ..statement.reindexed(polyhedra, loops, &moved(-1), moved(1))
                };
            }
        }
    }
    Ok(())
}

/// The outer counter that a counter stays within a fixed distance of.
fn centre_of<'c>(
    polyhedra: &Polyhedra<'c>,
    statement: &Statement<'c>,
    dim: usize,
) -> Result<Option<usize>> {
    let bounds = polyhedra.inequalities(&statement.domain)?.unwrap_or_default();
    let is_bounded =
        |distance: Expr| bounds.iter().any(|bound| (bound.clone() - distance.clone()).depth() == 0);
    let distance = |outer| Expr::counter(dim) - Expr::counter(outer);
    Ok((0..dim).rfind(|&outer| is_bounded(distance(outer)) && is_bounded(-distance(outer))))
}
