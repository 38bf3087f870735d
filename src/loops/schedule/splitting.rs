//! Splits an innermost loop at the one iteration that writes what all others read.
//!
//! ```text
//! for (j...)                      becomes    for (j < k) ...;  j = k: ...;  for (j > k) ...
//!   d[i][j] = f(d[i][k], ...);
//! ```
//!
//! The parts run in the source's order. Neither loop has a dependence left, so both vectorize.

use crate::isl::{Result, Set};
use crate::loops::expr::{Atom, Expr};
use crate::loops::limits;
use crate::loops::model::{Access, Scop, Statement};

/// All statements, if some could be split.
pub fn split<'c>(scop: &Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    let mut all = Vec::new();
    for body in scop.statements.chunk_by(|a, b| a.loops == b.loops) {
        all.extend(parts(scop, body)?.unwrap_or_else(|| body.to_vec()));
    }
    Ok((scop.statements.len() + 1..=limits::STATEMENTS).contains(&all.len()).then_some(all))
}

fn parts<'c>(scop: &Scop<'c>, body: &[Statement<'c>]) -> Result<Option<Vec<Statement<'c>>>> {
    let Some(dim) = body[0].depth().checked_sub(1) else { return Ok(None) };
    let pairs = body.iter().flat_map(|writer| {
        body.iter().flat_map(|reader| &reader.reads).map(move |read| (writer, read))
    });
    for (writer, read) in pairs {
        let Some(offset) = past_pivot(&writer.write, read, dim) else { continue };
        let sides = [offset.clone().below(0), offset.clone().equals(0), offset.at_least(1)]
            .map(|side| scop.polyhedra.set(&side, dim + 1));
        let part = |statement: &Statement<'c>, side: &Set<'c>| Statement {
            domain: statement.domain.clone().intersect(side.clone()).coalesce(),
            ..statement.clone()
        };
        if part(writer, &sides[0]).domain.is_empty()?
            || part(writer, &sides[2]).domain.is_empty()?
        {
            continue;
        }
        let mut parts = Vec::new();
        for piece in
            sides.iter().flat_map(|side| body.iter().map(move |statement| part(statement, side)))
        {
            if !piece.domain.is_empty()? {
                parts.push(piece);
            }
        }
        return Ok(Some(parts));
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
