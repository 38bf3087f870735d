//! Splits a statement's innermost loop at the one iteration that writes what all others read.
//!
//! ```text
//! for (j...)                      becomes    for (j < k) ...;  j = k: ...;  for (j > k) ...
//!   d[i][j] = f(d[i][k], ...);
//! ```
//!
//! The parts run in the source's order. Neither loop has a dependence left, so both vectorize.

use crate::isl::Result;
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::limits;
use crate::loops::model::{Access, Scop, Statement};

/// All statements, if some could be split.
pub fn split<'c>(scop: &Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let mut all = Vec::new();
    for statement in &scop.statements {
        all.extend(parts(scop, statement)?.unwrap_or_else(|| vec![statement.clone()]));
    }
    Ok((scop.statements.len() + 1..=limits::STATEMENTS).contains(&all.len()).then_some(all))
}

fn parts<'c>(scop: &Scop<'c>, statement: &Statement<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let Some(dim) = statement.depth().checked_sub(1) else { return Ok(None) };
    for offset in statement.reads.iter().filter_map(|read| past_pivot(&statement.write, read, dim))
    {
        let part = |side: Condition| {
            let domain = statement.domain.clone().intersect(scop.polyhedra.set(&side, dim + 1));
            Statement { domain: domain.coalesce(), ..statement.clone() }
        };
        let parts =
            [offset.clone().below(0), offset.clone().equals(0), offset.at_least(1)].map(part);
        if !parts[0].domain.is_empty()? && !parts[2].domain.is_empty()? {
            return Ok(Some(parts.into()));
        }
    }
    Ok(None)
}

/// How far the counter is past the iteration that writes a read's element, if the read stands still.
fn past_pivot(write: &Access, read: &Access, dim: usize) -> Option<Expr> {
    let counter = Atom::Counter(dim);
    if read.array != write.array || read.subscripts.iter().any(|each| each.mentions(&counter)) {
        return None;
    }
    let mut pairs = write.subscripts.iter().zip(&read.subscripts);
    let (moving, still) = pairs.find(|(written, _)| written.mentions(&counter))?;
    let slope = moving.slope(&counter)?.as_constant().filter(|slope| slope.abs() == 1)?;
    Some((moving.clone() - still.clone()) * slope)
}
