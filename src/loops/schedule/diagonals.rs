//! Fills a table row by row where the source goes diagonal by diagonal.
//!
//! ```text
//! for (length...) for (i...)     becomes    for (i downwards) for (j...)
//!   t[i][i + length] = ...;                   t[i][j] = ...;
//! ```
//!
//! This does change the order, so the caller must check it against the source's.

use crate::loops::expr::{Atom, Expr};
use crate::loops::model::{Scop, Statement};

/// All statements, for each direction that the rows and the columns of one nest could run in.
pub fn straighten<'c>(scop: &Scop<'c>) -> Vec<Vec<Statement<'c>>> {
    let found = scop.statements.iter().find_map(|writer| Some((writer, basis(writer)?)));
    let Some((writer, (place, [[a, b], [c, d]]))) = found else { return Vec::new() };
    let is_inside = |each: &Statement| each.loops.first() == writer.loops.first();
    if !scop
        .statements
        .iter()
        .filter(|each| is_inside(each))
        .all(|each| each.loops.starts_with(&writer.loops))
    {
        return Vec::new();
    }

    let variant = |signs: [i128; 2]| {
        let new = [0, 1].map(|dim| place[dim].clone() * signs[dim]);
        let [x, y] =
            [0, 1].map(|dim| Expr::counter(dim) * signs[dim] - place[dim].replace(&at_zero));
        let old = [x.clone() * d - y.clone() * b, y * a - x * c].map(|each| each * (a * d - b * c));
        let moved = |each: &Statement<'c>| {
            let with_rest = |outer: &[Expr; 2]| {
                outer
                    .iter()
                    .cloned()
                    .chain((2..each.depth()).map(Expr::counter))
                    .collect::<Vec<_>>()
            };
            each.reindexed(&scop.polyhedra, each.loops.clone(), &with_rest(&new), with_rest(&old))
        };
        scop.statements
            .iter()
            .map(|each| if is_inside(each) { moved(each) } else { each.clone() })
            .collect()
    };
    [[-1, 1], [1, -1], [1, 1]].map(variant).into()
}

fn at_zero(atom: &Atom) -> Option<Expr> {
    matches!(atom, Atom::Counter(_)).then(|| 0.into())
}

/// The row and the column that a statement two loops deep writes, with their slopes in the counters,
/// if its inner loop walks a diagonal.
fn basis(writer: &Statement) -> Option<([Expr; 2], [[i128; 2]; 2])> {
    let place: [Expr; 2] = writer.write.subscripts.clone().try_into().ok()?;
    let slope = |dim: usize, counter| place[dim].slope(&Atom::Counter(counter))?.as_constant();
    let [[a, b], [c, d]] = [[slope(0, 0)?, slope(0, 1)?], [slope(1, 0)?, slope(1, 1)?]];
    let is_diagonal = writer.depth() == 2 && b != 0 && d != 0 && (a * d - b * c).abs() == 1;
    is_diagonal.then_some((place, [[a, b], [c, d]]))
}
