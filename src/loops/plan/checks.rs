//! The run-time tests of the model's assumptions.
//!
//! They load nothing and divide only by constants. Their arithmetic is checked: an overflow fails
//! the test.

use std::collections::BTreeSet;

use super::bounds::Interval;
use super::ranges::Ranges;
use crate::llvm::Module;
use crate::loops::expr::{Condition, Expr};
use crate::loops::limits;
use crate::loops::model::{Access, ArrayId, Scop, StatementId, Storage};
use crate::loops::rejection::{Reason, Result};
use crate::loops::schedule::{Demand, Schedule};

pub struct Check {
    /// As `-ferrite-trace` shows it.
    pub name: String,
    pub requirement: Requirement,
}

pub enum Requirement {
    Holds(Condition),
    /// Two arrays share no byte. Each comes with the offsets of its first and its last byte.
    Apart([(ArrayId, Expr, Expr); 2]),
}

/// Whether some nest is as large as the cost model took it to be.
pub fn size(ranges: &mut Ranges, schedule: &Schedule) -> Result<Condition> {
    let mut is_met = |demand: &Demand| {
        let mut length = |dim| {
            let Interval { first, last } =
                ranges.on_statement(&Expr::counter(dim), demand.statement)?;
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
pub fn all(ranges: &mut Ranges, module: Module, mut bounded: BTreeSet<Expr>) -> Result<Vec<Check>> {
    let scop = ranges.scop;
    let holds =
        |name: String, condition| Check { name, requirement: Requirement::Holds(condition) };
    let mut checks = Vec::new();

    let assumptions = &scop.assumptions;
    let mut exact =
        vec![scop.polyhedra.condition(assumptions.assumed.clone(), assumptions.known.clone())?];
    for (obligation, domain) in &assumptions.polynomial {
        let Interval { first, last } = ranges.on_domain(&obligation.expr, domain)?;
        exact.push(Condition::any([
            ranges.is_inhabited(domain)?.negated(),
            obligation.holds_for(first, last),
        ]));
    }
    for array in (0..scop.arrays.len()).map(ArrayId).filter(|&array| scop.is_written(array)) {
        checks.push(holds(
            format!("subscript range ({})", scop.array(array).name),
            has_distinct_elements(ranges, array)?,
        ));
    }
    for &[a, b] in &scop.may_overlap {
        let name = format!("overlap ({}, {})", scop.array(a).name, scop.array(b).name);
        checks.push(Check {
            name,
            requirement: Requirement::Apart([bytes(ranges, module, a)?, bytes(ranges, module, b)?]),
        });
    }

    bounded.extend(scop.polyhedra.parameters());
    let small = bounded
        .into_iter()
        .flat_map(|p| [p.clone().at_least(-limits::PARAMETER), p.at_most(limits::PARAMETER)]);
    checks.splice(
        ..0,
        [Condition::all(small), Condition::all(exact)].map(|test| holds("overflow".into(), test)),
    );

    let verdict = |check: &Check| match &check.requirement {
        Requirement::Holds(condition) => condition.as_constant(),
        Requirement::Apart(_) => None,
    };
    if checks.iter().any(|check| verdict(check) == Some(false)) {
        return Err(Reason::Infeasible.into());
    }
    checks.retain(|check| verdict(check).is_none());
    Ok(checks)
}

fn accesses<'s>(scop: &'s Scop, array: ArrayId) -> impl Iterator<Item = (StatementId, &'s Access)> {
    let all = scop
        .statement_ids()
        .flat_map(|id| scop.statement(id).accesses().map(move |access| (id, access)));
    all.filter(move |(_, access)| access.array == array)
}

/// Distinct subscripts give distinct elements if each stride steps over all the dimensions inside it.
fn has_distinct_elements(ranges: &mut Ranges, array: ArrayId) -> Result<Condition> {
    let scop = ranges.scop;
    let Storage::Memory { strides, .. } = &scop.array(array).storage else {
        return Ok(true.into());
    };
    let (mut covered, mut conditions) = (strides[strides.len() - 1].clone(), Vec::new());
    for dim in (1..strides.len()).rev() {
        let Interval { first, last } = ranges
            .hull(accesses(scop, array).map(|(id, access)| (id, access.subscripts[dim].clone())))?;
        covered = covered + strides[dim].clone() * (last - first).greater(0.into());
        conditions.push(strides[dim - 1].clone().at_least(covered.clone()));
    }
    Ok(Condition::all(conditions))
}

/// The first and the last byte of each array in memory that is used.
pub fn extents(ranges: &mut Ranges, module: Module) -> Result<Vec<(ArrayId, Expr, Expr)>> {
    let scop = ranges.scop;
    let is_used = |&array: &ArrayId| {
        matches!(scop.array(array).storage, Storage::Memory { .. })
            && accesses(scop, array).next().is_some()
    };
    (0..scop.arrays.len())
        .map(ArrayId)
        .filter(is_used)
        .map(|array| bytes(ranges, module, array))
        .collect()
}

fn bytes(ranges: &mut Ranges, module: Module, array: ArrayId) -> Result<(ArrayId, Expr, Expr)> {
    let scop = ranges.scop;
    let ends = accesses(scop, array).flat_map(|(id, access)| {
        let offset = scop.offset(access).expect("the array is in memory");
        [(id, offset.clone() + i128::from(module.size_of(access.ty) - 1)), (id, offset)]
    });
    let Interval { first, last } = ranges.hull(ends)?;
    Ok((array, first, last))
}
