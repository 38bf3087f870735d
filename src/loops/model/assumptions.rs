//! What the model takes for granted, and how much of it is left to test at run time.

use std::collections::BTreeSet;

use super::Invariants;
use super::domains::Place;
use super::evolution::Given;
use crate::isl::Set;
use crate::llvm::Value;
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::limits;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

/// An expression must stay within bounds, so that it equals the machine integer it stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obligation {
    pub expr: Expr,
    pub min: Option<i128>,
    pub max: Option<i128>,
}

impl Obligation {
    /// The obligation for an expression that ranges from `least` to `greatest`.
    pub fn holds_for(&self, least: Expr, greatest: Expr) -> Condition {
        let above = self.min.map(|min| least.at_least(min));
        Condition::all(above.into_iter().chain(self.max.map(|max| greatest.at_most(max))))
    }
}

pub struct Assumptions<'c> {
    /// The parameter values that can occur, given that `limits::PARAMETER` is checked.
    pub known: Set<'c>,
    /// Those for which every loop ends and no affine expression wraps.
    pub assumed: Set<'c>,
    /// Obligations that are not affine, each with the domain where it must hold.
    pub polynomial: Vec<(Obligation, Set<'c>)>,
}

/// Collects assumptions while the model is built.
#[derive(Default)]
pub struct Obligations<'c> {
    seen: BTreeSet<(usize, Obligation)>,
    pending: Vec<(Obligation, Set<'c>, usize)>,
    invalid: Vec<Set<'c>>,
}

impl<'c> Obligations<'c> {
    /// Takes a description on trust, for a use at some place.
    pub fn rely_on<T>(&mut self, given: Given<T>, place: &Place<'c>) -> T {
        for obligation in given.obligations {
            if self.seen.insert((place.id, obligation.clone())) {
                self.pending.push((obligation, place.domain.clone(), place.loops.len()));
            }
        }
        given.value
    }

    /// Assumes that the parameters are not in this set.
    pub fn exclude(&mut self, parameters: Set<'c>) {
        self.invalid.push(parameters);
    }

    pub fn discharge(
        mut self,
        polyhedra: &Polyhedra<'c>,
        invariants: &Invariants,
        parameters: &[Value],
    ) -> Result<Assumptions<'c>> {
        let mut polynomial = Vec::new();
        for (obligation, domain, depth) in self.pending {
            let expr = &obligation.expr;
            let holds = obligation.holds_for(expr.clone(), expr.clone());
            if !expr.split().1.values().all(Expr::is_affine) {
                return Err(Reason::NonAffineSubscript.into());
            } else if !expr.is_affine() {
                polynomial.push((obligation, domain));
            } else if holds.as_constant() != Some(true) {
                self.invalid
                    .push(domain.intersect(polyhedra.set(&holds.negated(), depth)).parameters());
            }
        }

        let ranges = polyhedra.parameters().into_iter().map(|parameter| {
            let (min, max) = range_of(&parameter, invariants, parameters);
            Condition::all([parameter.clone().at_least(min), parameter.at_most(max)])
        });
        let known = polyhedra.set(&Condition::all(ranges), 0).parameters();
        let mut assumed = known.clone();
        for invalid in self.invalid {
            if !assumed.clone().intersect(invalid.clone()).is_empty()? {
                assumed = assumed.subtract(invalid).coalesce();
            }
            if assumed.pieces()? > limits::PIECES * limits::PIECES {
                return Err(Reason::TooLarge("cases in its assumptions").into());
            }
        }
        if assumed.is_empty()? {
            return Err(Reason::Infeasible.into());
        }
        Ok(Assumptions { known, assumed, polynomial })
    }
}

fn range_of(parameter: &Expr, invariants: &Invariants, values: &[Value]) -> (i128, i128) {
    let limit = limits::PARAMETER;
    match parameter.terms().next().map(|(monomial, _)| &monomial[..]) {
        Some([Atom::Parameter(id)]) => {
            let (min, max) = invariants.signed_range(values[id.0]);
            (i128::from(min).max(-limit), i128::from(max).min(limit))
        }
        _ => (-limit, limit),
    }
}
