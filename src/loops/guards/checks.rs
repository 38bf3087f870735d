//! The run-time tests of the model's assumptions.
//!
//! They load nothing and divide only by constants. Their arithmetic is checked: an overflow fails
//! the test.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::requirements::{Check, Requirement};
use super::rows;
use super::spans::span;
use crate::loops::frontend::{ByteSpan, Model, Risk, is_small};
use crate::loops::ir::expr::{Condition, Expr, Interval};
use crate::loops::ir::{Ranges, Rows};
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

/// `bounded` are the parameters that the code needs to be small.
pub fn all<'c>(
    model: &Model<'c>,
    ranges: &mut Ranges<'_, 'c>,
    mut bounded: BTreeSet<Expr>,
) -> Result<Vec<Check>> {
    let scop = ranges.scop;
    let holds = |name: &str, condition| Check {
        name: name.into(),
        requirement: Requirement::Holds(condition),
    };
    let mut checks = vec![holds("context", model.assumptions.context.clone())];
    for (name, risks) in [
        ("contiguity", &[Risk::Strided][..]),
        ("swapped sizes", &[Risk::Unequal]),
        ("overflow", &[Risk::Wraps, Risk::NeverEnds]),
        ("error block", &[Risk::Error]),
    ] {
        checks.push(holds(name, is_averted(model, risks)?));
    }
    for array in scop.array_ids().filter(|&array| scop.is_written(array)) {
        let name = format!("subscript range ({})", scop.array(array).name);
        checks.push(holds(&name, ranges.has_distinct_elements(array)?));
    }
    let mut spans = HashMap::new();
    let mut span_of = |array| match spans.entry(array) {
        Entry::Occupied(known) => Ok(Option::clone(known.get())),
        Entry::Vacant(place) => span(model, ranges, array).map(|span| place.insert(span).clone()),
    };
    let mut apart = |name, spans: [Option<ByteSpan>; 2]| {
        if let [Some(a), Some(b)] = spans {
            checks.push(Check { name, requirement: Requirement::Apart([a, b]) });
        }
    };
    for preload in &model.preloads {
        for &array in
            preload.overwritten_by.iter().filter(|&&array| scop.array(array).rows() == Rows::None)
        {
            let name = format!("invariant load ({}, {})", preload.name, scop.array(array).name);
            apart(name, [preload.span.clone(), span_of(array)?]);
        }
    }
    for &[a, b] in &model.may_overlap {
        let name = format!("overlap ({}, {})", scop.array(a).name, scop.array(b).name);
        apart(name, [span_of(a)?, span_of(b)?]);
    }
    if model.preloads.iter().any(|preload| !preload.always_loads()) {
        checks.push(Check { name: "preload".into(), requirement: Requirement::Preloaded });
    }

    // These read the tables, so they come after all that could make the model wrong.
    checks.extend(rows::checks(model, ranges)?);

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
fn is_averted(model: &Model, risks: &[Risk]) -> Result<Condition> {
    let (assumptions, polyhedra) = (&model.assumptions, &model.scop.polyhedra);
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
