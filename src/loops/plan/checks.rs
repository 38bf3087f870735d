//! The run-time tests of the model's assumptions.
//!
//! They load nothing and divide only by constants. Their arithmetic is checked: an overflow fails
//! the test.

use std::collections::BTreeSet;

use super::ranges::Ranges;
use super::rows::{self, Entries, RowSet};
use crate::llvm::Value;
use crate::loops::expr::{Condition, Expr, Interval};
use crate::loops::limits;
use crate::loops::model::{Access, ArrayId, Extent, Risk, Scop, Span, Storage, is_small};
use crate::loops::rejection::{Reason, Result};
use crate::loops::schedule::{Demand, Schedule};

pub struct Check {
    /// As `-ferrite-trace` shows it.
    pub name: String,
    pub requirement: Requirement,
}

pub enum Requirement {
    Holds(Condition),
    Apart([Span; 2]),
    /// No written row shares a byte with any other.
    RowsApart(Vec<RowSet>),
    /// From each entry of a table to the pointer `gap` bytes after it, the distance is the same.
    RowsAlike {
        table: Value,
        entries: Entries,
        gap: Expr,
        distance: Expr,
    },
    /// Each preload that the model runs has been made.
    Preloaded,
}

impl Requirement {
    pub fn spans(&self) -> Vec<&Span> {
        match self {
            Self::Apart(spans) => spans.iter().collect(),
            Self::RowsApart(sets) => sets.iter().map(|set| &set.span).collect(),
            _ => Vec::new(),
        }
    }

    /// The pointers that it looks at.
    pub fn bases(&self) -> Vec<Value> {
        match self {
            Self::RowsAlike { table, .. } => vec![*table],
            _ => self.spans().into_iter().filter_map(|span| span.base).collect(),
        }
    }
}

/// Whether some nest is as large as the cost model took it to be.
pub fn size(ranges: &mut Ranges, schedule: &Schedule) -> Result<Condition> {
    let mut is_met = |demand: &Demand| {
        let mut length = |dim| {
            let statement = ranges.scop.statement(demand.statement);
            let counter =
                statement.origin().counters.get(dim).cloned().unwrap_or(Expr::counter(dim));
            let Interval { first, last } =
                ranges.on_access(&counter, demand.statement, &statement.write)?;
            Result::Ok(last - first + 1)
        };
        let product = |(dims, least): &(Vec<usize>, i128)| {
            let product = dims
                .iter()
                .try_fold(Expr::from(1), |product, &dim| Result::Ok(product * length(dim)?))?;
            Ok(product.at_least(*least))
        };
        demand.products.iter().rev().map(product).collect::<Result<Vec<_>>>().map(Condition::all)
    };
    schedule
        .changed
        .iter()
        .map(|nest| is_met(&nest.demand))
        .collect::<Result<Vec<_>>>()
        .map(Condition::any)
}

/// `bounded` are the parameters that the code needs to be small.
pub fn all(ranges: &mut Ranges, mut bounded: BTreeSet<Expr>) -> Result<Vec<Check>> {
    let scop = ranges.scop;
    let holds = |name: &str, condition| Check {
        name: name.into(),
        requirement: Requirement::Holds(condition),
    };
    let mut checks = vec![holds("context", scop.assumptions.context.clone())];
    for (name, risks) in [
        ("contiguity", &[Risk::Strided][..]),
        ("swapped sizes", &[Risk::Unequal]),
        ("overflow", &[Risk::Wraps, Risk::NeverEnds]),
        ("error block", &[Risk::Error]),
    ] {
        checks.push(holds(name, is_averted(scop, risks)?));
    }
    for array in scop.array_ids().filter(|&array| scop.is_written(array)) {
        let name = format!("subscript range ({})", scop.array(array).name);
        checks.push(holds(&name, has_distinct_elements(ranges, array)?));
    }
    let mut apart = |name, spans: [Option<Span>; 2]| {
        if let [Some(a), Some(b)] = spans {
            checks.push(Check { name, requirement: Requirement::Apart([a, b]) });
        }
    };
    for preload in &scop.preloads {
        for &array in preload.overwritten_by.iter().filter(|&&array| !scop.array(array).has_rows())
        {
            let name = format!("invariant load ({}, {})", preload.name, scop.array(array).name);
            apart(name, [preload.span.clone(), span(ranges, array)?]);
        }
    }
    for &[a, b] in &scop.may_overlap {
        let name = format!("overlap ({}, {})", scop.array(a).name, scop.array(b).name);
        apart(name, [span(ranges, a)?, span(ranges, b)?]);
    }
    if scop.preloads.iter().any(|preload| !preload.always_loads()) {
        checks.push(Check { name: "preload".into(), requirement: Requirement::Preloaded });
    }

    // These read the tables, so they come after all that could make the model wrong.
    checks.extend(rows::checks(ranges)?);

    bounded.extend(scop.polyhedra.parameters());
    checks.insert(0, holds("overflow", Condition::all(bounded.into_iter().map(is_small))));

    let verdict = |check: &Check| match &check.requirement {
        Requirement::Holds(condition) => condition.as_constant(),
        _ => None,
    };
    if checks.iter().any(|check| verdict(check) == Some(false)) {
        return Err(Reason::Infeasible.into());
    }
    checks.retain(|check| verdict(check).is_none());
    if checks.len() > limits::CHECKS {
        return Err(Reason::TooLarge("run-time checks").into());
    }
    Ok(checks)
}

/// Whether the assumptions against some risks hold.
fn is_averted(scop: &Scop, risks: &[Risk]) -> Result<Condition> {
    let (assumptions, polyhedra) = (&scop.assumptions, &scop.polyhedra);
    let mut conditions = Vec::new();
    for (.., values) in assumptions.invalid.iter().filter(|(risk, ..)| risks.contains(risk)) {
        conditions.push(polyhedra.is_inhabited(values)?.negated());
    }
    for (obligation, _, domain) in
        assumptions.polynomial.iter().filter(|(each, ..)| risks.contains(&each.risk))
    {
        let Interval { first, last } = polyhedra.range(&obligation.expr, domain)?;
        conditions.push(Condition::any([
            polyhedra.is_inhabited(domain)?.negated(),
            obligation.holds_for(first, last),
        ]));
    }
    Ok(Condition::all(conditions))
}

/// Distinct subscripts give distinct elements if each stride steps over all the dimensions inside it.
fn has_distinct_elements(ranges: &mut Ranges, array: ArrayId) -> Result<Condition> {
    let scop = ranges.scop;
    let Storage::Memory { strides, .. } = &scop.array(array).storage else {
        return Ok(true.into());
    };
    // A stride such as `n - k + 1` may have been recovered with either sign.
    let magnitude = |stride: &Expr| {
        let is_mixed = stride.terms().any(|(monomial, factor)| !monomial.is_empty() && factor < 0);
        if is_mixed { stride.clone().greater(-stride.clone()) } else { stride.clone() }
    };
    let strides: Vec<Expr> = strides.iter().map(magnitude).collect();
    let (mut covered, mut conditions) = (strides[strides.len() - 1].clone(), Vec::new());
    for dim in (1..strides.len()).rev() {
        let ends = |access: &Access| {
            let Extent::Elements(count) = &access.extent else { return Vec::new() };
            let more = if dim + 1 == strides.len() { count.clone() - 1 } else { 0.into() };
            let first = &access.subscripts[dim + access.subscripts.len() - strides.len()];
            vec![first.clone(), first.clone() + more]
        };
        let Some(Interval { first, last }) = ranges.hull(array, ends)? else { break };
        covered = covered + strides[dim].clone() * (last - first).greater(0.into());
        conditions.push(strides[dim - 1].clone().at_least(covered.clone()));
    }
    Ok(Condition::all(conditions))
}

/// The bytes of each array in memory that is used, unless some are not known.
pub fn extents(ranges: &mut Ranges) -> Result<Option<Vec<(ArrayId, Interval)>>> {
    let (scop, mut extents) = (ranges.scop, Vec::new());
    for array in scop.array_ids() {
        if scop.is_touched(array) || scop.array(array).has_rows() {
            return Ok(None);
        }
        extents.extend(span(ranges, array)?.map(|span| (array, span.bytes)));
    }
    Ok(Some(extents))
}

/// The bytes that an array's accesses reach, as far as those are known.
pub fn span(ranges: &mut Ranges, array: ArrayId) -> Result<Option<Span>> {
    let scop = ranges.scop;
    if let Storage::Errno { .. } = scop.array(array).storage {
        return Ok(Some(Span::errno()));
    }
    let ends = |access: &Access| {
        scop.bytes(access).into_iter().flat_map(|bytes| [bytes.last, bytes.first])
    };
    let padded = scop.padded.iter().filter(|(of, _)| *of == array).map(|(_, bytes)| bytes.clone());
    let hull = ranges.hull(array, ends)?.filter(|_| scop.array(array).base().is_some());
    let hull = hull.map(|hull| padded.fold(hull, Interval::within));
    Ok(hull.map(|bytes| Span { base: scop.array(array).base(), bytes }))
}
