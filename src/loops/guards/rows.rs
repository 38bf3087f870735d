//! The run-time tests for arrays whose rows are loaded from a table.

use super::requirements::{Check, Entries, Requirement, RowSet};
use super::spans::span;
use crate::loops::frontend::{ByteSpan, Model};
use crate::loops::ir::expr::{Atom, Expr, Interval, gcd};
use crate::loops::ir::{ArrayId, Ranges};
use crate::loops::rejection::Result;

/// The size of a pointer in a table.
const ENTRY: i128 = 8;

/// The entries that an array's accesses use, if it has rows.
pub fn entries(ranges: &mut Ranges, array: ArrayId) -> Result<Option<Entries>> {
    let scop = ranges.scop;
    let all: Vec<Expr> =
        scop.accesses_to(array).filter_map(|(_, access)| scop.entry(access)).collect();
    let step = common_step(all.iter());
    Ok(ranges.hull(array, |_, access| scop.entry(access))?.map(|range| Entries { range, step }))
}

/// A step that leads from the first of the entries to each of them.
fn common_step<'e>(entries: impl Iterator<Item = &'e Expr> + Clone) -> i64 {
    let first = entries.clone().next().cloned().unwrap_or_default();
    let varying = first.terms().filter(|(monomial, _)| !monomial.iter().all(Atom::is_invariant));
    let mut step = varying.map(|(_, bytes)| bytes).fold(0, gcd);
    for entry in entries {
        step = (entry.clone() - first.clone()).terms().map(|(_, bytes)| bytes).fold(step, gcd);
    }
    step.max(1) as i64
}

pub fn checks<'c>(model: &Model<'c>, ranges: &mut Ranges<'_, 'c>) -> Result<Vec<Check>> {
    let (scop, mut checks) = (ranges.scop, Vec::new());
    for (uniform, domain) in &model.uniforms {
        let (from, runs) = (&uniform.from.entry, scop.polyhedra.is_inhabited(domain)?);
        let Interval { first, last } = scop.polyhedra.range(from, domain)?;
        let range = Interval {
            first: runs.clone().select(first, 1.into()),
            last: runs.select(last, 0.into()),
        };
        let requirement = Requirement::RowsAlike {
            table: uniform.table,
            entries: Entries { range, step: common_step([from].into_iter()) },
            gap: uniform.to.entry.clone() - from.clone(),
            distance: uniform.distance.clone(),
            is_doubtful: model.uniforms.len() > 1 || model.assumptions.exclude_errors(),
        };
        let name = uniform.table.source_path(uniform.from.load).unwrap_or("array".into());
        checks.push(Check { name: format!("row length ({name})"), requirement });
    }

    let with_rows: Vec<ArrayId> = scop.arrays_with_rows();
    if !with_rows.is_empty() {
        let requirement = Requirement::RowsApart(row_sets(model, ranges)?);
        checks.push(Check { name: format!("rows ({})", scop.names(&with_rows)), requirement });
    }
    Ok(checks)
}

/// All that the SCoP touches, since a row could be anywhere.
fn row_sets(model: &Model, ranges: &mut Ranges) -> Result<Vec<RowSet>> {
    let (scop, mut sets) = (ranges.scop, Vec::new());
    for array in scop.array_ids() {
        let Some(span) = span(model, ranges, array)? else { continue };
        let is_known = |(_, access): (_, &_)| scop.bytes(access).is_some() || span.base.is_none();
        let is_written = scop.accesses_to(array).any(|each| each.1.writes() && is_known(each));
        if let Some(pointers) = model.array(array).cycle() {
            sets.extend(pointers.iter().map(|&base| {
                RowSet::flat(ByteSpan { base: Some(base), ..span.clone() }, is_written)
            }));
            continue;
        }
        match entries(ranges, array)? {
            Some(entries) => {
                let Interval { first, last } = entries.range.clone();
                let bytes = Interval { first, last: last + (ENTRY - 1) };
                sets.push(RowSet::flat(ByteSpan { base: span.base, bytes }, false));
                sets.push(RowSet { span, entries, is_written });
            }
            None => sets.push(RowSet::flat(span, is_written)),
        }
    }
    let checked = model.preloads.iter().filter(|preload| !preload.overwritten_by.is_empty());
    sets.extend(checked.filter_map(|preload| Some(RowSet::flat(preload.span.clone()?, false))));
    Ok(sets)
}
