//! Counts a loop over a sliding window from the window's centre.
//!
//! ```text
//! for (k = max(0, i - r); k <= min(n, i + r); k++)   becomes   for (d = -r; d <= r; d++)
//!   s += w[k - i] * a[k];                                        if (0 <= i + d <= n) s += w[d] * a[i + d];
//! ```
//!
//! The order stays the same, but now all values of `i` take their steps together.

use super::{Access, Assignment, Node};
use crate::isl::Result;
use crate::loops::ir::expr::Expr;
use crate::loops::ir::polyhedra::Polyhedra;

pub fn centre<'c>(polyhedra: &Polyhedra<'c>, statements: &mut [Assignment<'c>]) -> Result<()> {
    let deepest = statements.iter().map(Assignment::depth).max().unwrap_or(0);
    for dim in 1..deepest {
        let loop_of = |statement: &Assignment| statement.loops.get(dim).copied();
        for inside in statements.chunk_by_mut(|a, b| loop_of(a) == loop_of(b)) {
            let Some(heaviest) =
                inside.iter().filter(|each| each.depth() > dim).max_by_key(|each| each.depth())
            else {
                continue;
            };
            let Some(outer) = centre_of(polyhedra, heaviest, dim)? else { continue };
            for statement in inside {
                let depth = statement.depth();
                let moved = |by: i128| {
                    let mut counters = Expr::counters(depth);
                    counters[dim] = Expr::counter(dim) + Expr::counter(outer) * by;
                    counters
                };
                statement.domain = polyhedra
                    .map(&statement.domain, statement.depth(), &moved(-1))
                    .range()
                    .coalesce();
                let old = moved(1);
                let accesses = statement
                    .reads
                    .iter_mut()
                    .chain([&mut statement.write])
                    .chain(&mut statement.opaque);
                let indices = statement.nodes.iter_mut().filter_map(|node| {
                    if let Node::Index(expr, _) = node { Some(expr) } else { None }
                });
                accesses
                    .flat_map(Access::expressions_mut)
                    .chain(indices)
                    .for_each(|expr| *expr = expr.substitute(&old));
            }
        }
    }
    Ok(())
}

/// The outer counter that a counter stays within a fixed distance of.
fn centre_of<'c>(
    polyhedra: &Polyhedra<'c>,
    statement: &Assignment<'c>,
    dim: usize,
) -> Result<Option<usize>> {
    let bounds = polyhedra.inequalities(&statement.domain)?.unwrap_or_default();
    let is_bounded =
        |distance: Expr| bounds.iter().any(|bound| (bound.clone() - distance.clone()).depth() == 0);
    let distance = |outer| Expr::counter(dim) - Expr::counter(outer);
    Ok((0..dim).rfind(|&outer| is_bounded(distance(outer)) && is_bounded(-distance(outer))))
}
