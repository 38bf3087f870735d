//! Blocks a nest whose sums feed each other, such as a factorization or a table over intervals.
//!
//! ```text
//! for (i...) for (j < i) {              becomes    for (stages of 32) for (i...) for (j in the stage) {
//!   for (k < j)                                      for (k before the stage) a[i][j] -= ...;
//!     a[i][j] -= a[i][k] * a[j][k];                  for (k in the stage, k < j) a[i][j] -= ...;
//!   a[i][j] /= a[j][j];                              a[i][j] /= a[j][j];
//! }                                                }
//! ```
//!
//! A sum belongs to the stage in which it ends. Its steps in earlier stages, the bulk, read only what
//! those have finished. So the search can split them off, and give them a kernel. Where the steps are
//! the outermost loop, each belongs to its own stage, and the bulk is that of the sums that end later.
//!
//! This does change the order, so the caller must check it against the source's.

use super::profile::Dims;
use super::tuning::{EAGER_STAGE, LAZY_STAGE};
use crate::isl::Result;
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::model::{Array, Scop, Statement, Storage, common_depth};

/// A sum whose length moves with other counters.
struct Sum {
    /// The counter of its steps.
    dim: usize,
    /// It stops at the least of these.
    ends: Vec<Expr>,
}

/// The statements in stages, and the arrays with their scalars private to a stage.
pub fn stage<'c>(scop: &Scop<'c>) -> Result<Option<(Vec<Statement<'c>>, Vec<Array>)>> {
    let sums =
        scop.statements.iter().map(|each| Sum::of(scop, each)).collect::<Result<Vec<_>>>()?;
    let Some(first) = sums.iter().flatten().next() else { return Ok(None) };
    let is_eager = first.dim == 0;
    if sums.iter().flatten().any(|sum| (sum.dim == 0) != is_eager) {
        return Ok(None);
    }
    let place = |statement| if is_eager { None } else { nearest_end(scop, &sums, statement) };
    let places: Vec<Expr> =
        scop.statements.iter().map(|each| place(each).unwrap_or(Expr::counter(0))).collect();
    let Some(arrays) = private_to_stages(scop, &places) else { return Ok(None) };

    let (size, mut all) = (if is_eager { EAGER_STAGE } else { LAZY_STAGE }, Vec::new());
    let start = Expr::counter(0) * i128::from(size);
    for ((statement, place), sum) in scop.statements.iter().zip(&places).zip(&sums) {
        let staged = statement.staged(scop, 0, place, size);
        let parts = match sum {
            None => vec![true.into()],
            Some(Sum { dim, .. }) if !is_eager => {
                let is_bulk = Expr::counter(dim + 1).below(start.clone());
                vec![is_bulk.clone(), is_bulk.negated()]
            }
            Some(Sum { ends, .. }) => {
                let is_later =
                    |end: &Expr| end.deeper(0).at_least(start.clone() + i128::from(size));
                let part = |count: usize| {
                    let stops = ends.get(count).map(|end| is_later(end).negated());
                    Condition::all(ends[..count].iter().map(is_later).chain(stops))
                };
                (0..=ends.len()).map(part).collect()
            }
        };
        for part in parts {
            let within = scop.polyhedra.set(&part, staged.depth());
            let domain = staged.domain.clone().intersect(within).coalesce();
            if !domain.is_empty()? {
                all.push(Statement { domain, ..staged.clone() });
            }
        }
    }
    Ok((all.len() > scop.statements.len()).then_some((all, arrays)))
}

/// Whether it is worth a try, with its scalars where they are.
pub fn has_sum(scop: &Scop) -> Result<bool> {
    scop.statements.iter().try_fold(false, |any, each| Ok(any || Sum::of(scop, each)?.is_some()))
}

impl Sum {
    fn of<'c>(scop: &Scop<'c>, statement: &Statement<'c>) -> Result<Option<Self>> {
        let (depth, accumulator) = (statement.depth(), statement.accumulator());
        let is_fed = (0..statement.reads.len()).any(|index| {
            let read = &statement.reads[index];
            Some(index) != accumulator && read.alignment.is_some() && scop.is_written(read.array)
        });
        let written = Dims::of(&statement.write.subscripts, depth);
        let steps: Vec<usize> = (0..depth).filter(|&dim| !written.has(dim)).collect();
        let (&[dim], true) = (&steps[..], is_fed && accumulator.is_some()) else { return Ok(None) };
        let bounds = scop.polyhedra.inequalities(&statement.domain)?.unwrap_or_default();
        let is_upper = |bound: &Expr| bound.slope(&Atom::Counter(dim)) == Some((-1).into());
        let ends = bounds.into_iter().filter(is_upper).map(|bound| bound + Expr::counter(dim) + 1);
        let ends: Vec<Expr> = ends.filter(|end| end.depth() > 0).collect();
        Ok((!ends.is_empty() && (dim == 0 || dim + 1 == depth)).then_some(Self { dim, ends }))
    }
}

/// The end of the sum that shares the most loops with a statement, of those that it can name.
fn nearest_end(scop: &Scop, sums: &[Option<Sum>], statement: &Statement) -> Option<Expr> {
    let ends = scop.statements.iter().zip(sums).flat_map(|(other, sum)| {
        let shared = common_depth(&other.loops, &statement.loops);
        sum.iter().flat_map(|sum| &sum.ends).map(move |end| (shared, end))
    });
    let known = ends.filter(|(shared, end)| end.depth() <= *shared);
    known.max_by_key(|(shared, end)| (*shared, end.depth())).map(|(_, end)| end.clone())
}

/// All uses of one value of a scalar must be in one stage.
fn private_to_stages(scop: &Scop, places: &[Expr]) -> Option<Vec<Array>> {
    let mut arrays = scop.arrays.clone();
    for id in scop.array_ids() {
        let Storage::Scalar { private: private @ 1.., .. } = &mut arrays[id.0].storage else {
            continue;
        };
        let mut uses = scop.accesses_to(id).map(|(user, _)| &places[user.0]);
        if let Some(first) = uses.next() {
            if first.depth() > *private || uses.any(|place| place != first) {
                return None;
            }
            *private += 1;
        }
    }
    Some(arrays)
}
