//! Joins two nests that pass over the same array, so that it comes from memory once.
//!
//! ```text
//! for (i...) for (j...) S0(a[i][j]);    becomes    for (i...) {
//! for (i...) for (j...) S1(a[j][i]);                 for (j...) S0(a[i][j]);
//!                                                    for (j...) S1(a[i][j]); }
//! ```
//!
//! Only the loops over rows are joined. The second nest may lag behind the first. This does change
//! the order, so the caller must check it against the source's.

use super::profile::Dims;
use super::tuning::FUSION_LAG;
use crate::loops::expr::{Atom, Expr};
use crate::loops::limits;
use crate::loops::model::{Access, Scop, Statement};

/// All statements of both, for each lag.
pub fn fuse<'c>(scop: &Scop<'c>, nests: [&[Statement<'c>]; 2]) -> Vec<Vec<Statement<'c>>> {
    let [first, second] = nests.map(|nest| {
        nest.iter().filter(|each| each.depth() == depth(nest)).flat_map(passes).collect::<Vec<_>>()
    });
    let mut pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let Some((a, b)) =
        pairs.find(|(a, b)| a.0.array == b.0.array).filter(|_| depth(nests[0]) == depth(nests[1]))
    else {
        return Vec::new();
    };
    let (Some(first), Some(second)) = (by_rows(scop, nests[0], a.1), by_rows(scop, nests[1], b.1))
    else {
        return Vec::new();
    };
    if first.len() + second.len() > limits::STATEMENTS {
        return Vec::new();
    }
    let lagging = |lag: i128| {
        let moved = second.iter().map(|each| {
            let shifted = |by: i128| {
                let mut counters: Vec<Expr> = (0..each.depth()).map(Expr::counter).collect();
                counters[0] = Expr::counter(0) + by;
                counters
            };
            let loops = [&first[0].loops[..1], &each.loops[1..]].concat();
            each.reindexed(&scop.polyhedra, loops, &shifted(lag), shifted(-lag))
        });
        first.iter().cloned().chain(moved).collect()
    };
    (0..=FUSION_LAG).map(lagging).collect()
}

/// Whether a nest touches each element of its largest arrays only a few times.
pub fn is_pass(nest: &[Statement]) -> bool {
    let deepest = depth(nest);
    deepest >= 1 && nest.iter().all(|each| each.depth() < deepest || passes(each).next().is_some())
}

fn depth(nest: &[Statement]) -> usize {
    nest.iter().map(Statement::depth).max().unwrap_or(0)
}

/// The accesses that move with all counters, each with the one that chooses its row.
fn passes<'s>(statement: &'s Statement) -> impl Iterator<Item = (&'s Access, usize)> {
    let depth = statement.depth();
    statement.accesses().filter_map(move |access| {
        let dims = Dims::of(&access.subscripts, depth);
        let is_pass =
            depth >= 1 && access.alignment.is_some() && (0..depth).all(|dim| dims.has(dim));
        let chooses = |&dim: &usize| access.subscripts[0].mentions(&Atom::Counter(dim));
        Some((access, (0..depth).filter(|_| is_pass).find(chooses)?))
    })
}

/// The nest with the counter `row` outermost.
fn by_rows<'c>(scop: &Scop<'c>, nest: &[Statement<'c>], row: usize) -> Option<Vec<Statement<'c>>> {
    if row == 0 {
        return Some(nest.to_vec());
    }
    // A scalar that lives through a column has no place in a row.
    let is_free = |each: &Statement| {
        each.depth() == 2
            && each.loops == nest[0].loops
            && each
                .accesses()
                .all(|access| access.alignment.is_some() || access.subscripts.len() != 1)
    };
    let swapped = vec![Expr::counter(1), Expr::counter(0)];
    let swap = |each: &Statement<'c>| {
        each.reindexed(&scop.polyhedra, each.loops.clone(), &swapped, swapped.clone())
    };
    nest.iter().all(is_free).then(|| nest.iter().map(swap).collect())
}
