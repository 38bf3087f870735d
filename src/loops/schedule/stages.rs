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
//! In a table over intervals, the start of a sum falls from row to row. The rows then have stages too,
//! and the bulk also leaves out the steps in its own stage of rows.
//!
//! This does change the order, so the caller must check it against the source's.

use super::profile::Dims;
use super::tuning::{EAGER_STAGE, LAZY_STAGE};
use crate::isl::Result;
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::model::{Scop, Statement, Storage, common_depth};

/// A sum whose length moves with other counters.
struct Sum {
    /// The counter of its steps.
    dim: usize,
    /// It stops at the least of these.
    ends: Vec<Expr>,
    /// Its first step, if that falls as the outermost loop goes on.
    start: Option<Expr>,
}

/// Puts the SCoP's statements into stages, if it can.
pub fn stage(scop: &mut Scop) -> Result<bool> {
    let sums =
        scop.statements.iter().map(|each| Sum::of(scop, each)).collect::<Result<Vec<_>>>()?;
    let Some(first) = sums.iter().flatten().next() else { return Ok(false) };
    let is_eager = first.dim == 0;
    let size = if is_eager { EAGER_STAGE } else { LAZY_STAGE };
    let place = |statement| if is_eager { None } else { nearest_end(scop, &sums, statement) };
    let places: Vec<Expr> =
        scop.statements.iter().map(|each| place(each).unwrap_or(Expr::counter(0))).collect();
    if sums.iter().flatten().any(|sum| (sum.dim == 0) != is_eager)
        || !add_loop(scop, 0, &places, size)
    {
        return Ok(false);
    }
    let falling = first.start.as_ref().map(|start| vec![-start.deeper(0); places.len()]);
    let has_rows = falling.is_some_and(|places| add_loop(scop, 1, &places, size));

    let mut all = Vec::new();
    for (statement, sum) in scop.statements.iter().zip(&sums) {
        let tests = sum.as_ref().map_or(Vec::new(), |sum| sum.bulk(size.into(), has_rows));
        // What fails the first test, what fails only the second, and so on.
        for count in 0..=tests.len() {
            let fails = tests.get(count).map(Condition::negated);
            let part = Condition::all(tests[..count].iter().cloned().chain(fails));
            let within = scop.polyhedra.set(&part, statement.depth());
            let domain = statement.domain.clone().intersect(within).coalesce();
            if !domain.is_empty()? {
                all.push(Statement { domain, ..statement.clone() });
            }
        }
    }
    scop.statements = all;
    Ok(scop.statements.len() > sums.len())
}

impl Sum {
    /// The tests that its bulk passes, in the counters that it has in stages.
    fn bulk(&self, size: i128, has_rows: bool) -> Vec<Condition> {
        let [first, first_row] = [0, 1].map(|dim| Expr::counter(dim) * size);
        if self.dim == 0 {
            return self
                .ends
                .iter()
                .map(|end| end.deeper(0).at_least(first.clone() + size))
                .collect();
        }
        let step = Expr::counter(self.dim + 1 + usize::from(has_rows));
        let is_below = has_rows.then(|| (-step.clone()).below(first_row));
        [step.below(first)].into_iter().chain(is_below).collect()
    }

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
        let with_slope = |slope: i128| {
            bounds
                .iter()
                .filter(move |bound| bound.slope(&Atom::Counter(dim)) == Some(slope.into()))
                .cloned()
        };
        let falls = |start: &Expr| {
            start.depth() == 1 && start.slope(&Atom::Counter(0)) == Some((-1).into())
        };
        let start =
            with_slope(1).map(|bound| Expr::counter(dim) - bound).find(falls).filter(|_| depth > 2);
        let ends = with_slope(-1).map(|bound| bound + Expr::counter(dim) + 1);
        let ends: Vec<Expr> = ends.filter(|end| end.depth() > 0).collect();
        Ok((!ends.is_empty() && (dim == 0 || dim + 1 == depth)).then_some(Self {
            dim,
            ends,
            start,
        }))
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

/// Adds a loop over stages at `dim`, unless one value of a scalar would be used in two of them.
fn add_loop(scop: &mut Scop, dim: usize, places: &[Expr], size: i64) -> bool {
    let is_in_one = |id| {
        let mut uses = scop.accesses_to(id).map(|(user, _)| &places[user.0]);
        match (&scop.array(id).storage, uses.next()) {
            (&Storage::Scalar { private, .. }, Some(first)) if private > dim => {
                first.depth() <= private && uses.all(|place| place == first)
            }
            _ => true,
        }
    };
    let is_possible = scop.array_ids().all(is_in_one);
    if is_possible {
        scop.add_stages(dim, places, size);
    }
    is_possible
}
