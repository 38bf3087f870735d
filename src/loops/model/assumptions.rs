//! What the model takes for granted, and how much of it is left to test at run time.

use std::collections::BTreeSet;

use super::domains::Place;
use super::evolution::Given;
use super::{Invariants, common_depth};
use crate::isl::{Map, Set};
use crate::llvm::{Instruction, Value};
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::limits;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

/// What would make the model wrong. The program checks them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A Fortran array has gaps between the elements of a column.
    Strided,
    Wraps,
    NeverEnds,
    /// An error block runs.
    Error,
}

/// An expression must stay within bounds, so that it equals the machine integer it stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obligation {
    pub expr: Expr,
    pub min: Option<i128>,
    pub max: Option<i128>,
    pub risk: Risk,
}

impl Obligation {
    /// The obligation for an expression that ranges from `least` to `greatest`.
    pub fn holds_for(&self, least: Expr, greatest: Expr) -> Condition {
        let above = self.min.map(|min| least.at_least(min));
        Condition::all(above.into_iter().chain(self.max.map(|max| greatest.at_most(max))))
    }
}

/// The instances at which the model would be wrong.
pub struct Violation<'c> {
    pub risk: Risk,
    pub at: Instruction,
    pub place: Place<'c>,
    /// Whether the original may then take another path than the model.
    pub steers: bool,
}

pub struct Assumptions<'c> {
    /// The parameter values that can occur, given that `limits::PARAMETER` is checked.
    pub known: Set<'c>,
    /// The part of that knowledge which the program or the user supplies, if there is any.
    pub facts: Option<Set<'c>>,
    /// The user's part. The program checks it all the same.
    pub context: Condition,
    /// The known values for which the model is right.
    pub assumed: Set<'c>,
    /// Those for which it is not, by risk. Each excludes values that the earlier ones allow.
    pub invalid: Vec<(Risk, Instruction, Set<'c>)>,
    /// Obligations that isl does not see, each with the domain where it must hold.
    pub polynomial: Vec<(Obligation, Instruction, Set<'c>)>,
}

/// Collects assumptions while the model is built.
#[derive(Default)]
pub struct Obligations<'c> {
    seen: BTreeSet<(usize, Obligation)>,
    pending: Vec<(Obligation, Violation<'c>)>,
    violations: Vec<Violation<'c>>,
    stalls: Vec<Violation<'c>>,
}

/// The obligations that some parameter values break.
pub struct Risks<'c> {
    /// The values that the parameters' types and definitions allow.
    pub possible: Set<'c>,
    pub violations: Vec<Violation<'c>>,
    /// Here the violation is every instance that relies on the obligation.
    pub polynomial: Vec<(Obligation, Violation<'c>)>,
    stalls: Vec<Violation<'c>>,
}

impl<'c> Obligations<'c> {
    /// Takes a description on trust, for a use at some place.
    pub fn rely_on<T>(&mut self, given: Given<T>, place: &Place<'c>, at: Instruction) -> T {
        self.note(given, place, at, false)
    }

    /// The same for the description of a branch.
    pub fn steer_by<T>(&mut self, given: Given<T>, place: &Place<'c>, at: Instruction) -> T {
        self.note(given, place, at, true)
    }

    fn note<T>(&mut self, given: Given<T>, place: &Place<'c>, at: Instruction, steers: bool) -> T {
        for obligation in given.obligations {
            if self.seen.insert((place.id, obligation.clone())) {
                let risk = obligation.risk;
                self.pending
                    .push((obligation, Violation { risk, at, place: place.clone(), steers }));
            }
        }
        given.value
    }

    /// Assumes that a place has no instance.
    pub fn exclude(&mut self, risk: Risk, place: Place<'c>, at: Instruction) {
        self.violations.push(Violation { risk, at, place, steers: true });
    }

    /// Notes that the original may get no further than a place. Nothing is assumed of that.
    pub fn stall(&mut self, place: Place<'c>, at: Instruction) {
        self.stalls.push(Violation { risk: Risk::NeverEnds, at, place, steers: true });
    }

    pub fn assess(
        mut self,
        polyhedra: &Polyhedra<'c>,
        invariants: &Invariants,
        parameters: &[Value],
    ) -> Result<Risks<'c>> {
        let mut polynomial = Vec::new();
        for (obligation, mut violation) in self.pending {
            let (expr, place) = (&obligation.expr, &mut violation.place);
            let holds = obligation.holds_for(expr.clone(), expr.clone());
            // Each stride would be one more parameter for isl, with a division.
            if !expr.is_affine() || obligation.risk == Risk::Strided {
                if !place.domain.is_empty()? {
                    polynomial.push((obligation, violation));
                }
            } else if holds.as_constant() != Some(true) {
                let broken = polyhedra.set(&holds.negated(), place.loops.len());
                place.domain = place.domain.clone().intersect(broken);
                self.violations.push(violation);
            }
        }

        let ranges = polyhedra.parameters().into_iter().map(|parameter| {
            let (min, max) = range_of(&parameter, invariants, parameters);
            Condition::all([parameter.clone().at_least(min), parameter.at_most(max)])
        });
        let possible = polyhedra.set(&Condition::all(ranges), 0).parameters();
        let mut violations = Vec::new();
        for violation in self.violations {
            let instances = violation.place.domain.clone();
            if !instances.intersect_parameters(possible.clone()).is_empty()? {
                violations.push(violation);
            }
        }
        violations.sort_by_key(|violation| violation.risk);
        Ok(Risks { possible, violations, polynomial, stalls: self.stalls })
    }
}

impl<'c> Risks<'c> {
    pub fn discharge(&self, facts: Option<Set<'c>>, context: Condition) -> Result<Assumptions<'c>> {
        let known = facts.iter().cloned().fold(self.possible.clone(), Set::intersect);
        let (mut assumed, mut invalid) = (known.clone(), Vec::new());
        for Violation { risk, at, place, .. } in &self.violations {
            let values = place.domain.clone().parameters();
            if !assumed.clone().intersect(values.clone()).is_empty()? {
                assumed = assumed.subtract(values.clone()).coalesce();
                invalid.push((*risk, *at, values));
            }
            if assumed.pieces()? > limits::PIECES * limits::PIECES {
                return Err(Reason::TooLarge("cases in its assumptions").into());
            }
        }
        let polynomial = self.polynomial.iter().map(|(obligation, violation)| {
            (obligation.clone(), violation.at, violation.place.domain.clone())
        });
        Ok(Assumptions {
            known,
            facts,
            context,
            assumed,
            invalid,
            polynomial: polynomial.collect(),
        })
    }

    /// The instances of a place that no wrong turn comes before, or `None` if that is all of them,
    /// provided that a condition on the parameters holds. Branches that are covered do not count.
    pub fn surely_reached(
        &self,
        place: &Place<'c>,
        is_covered: impl Fn(Instruction) -> bool,
    ) -> Result<(Option<Set<'c>>, Condition)> {
        let counts = |wrong: &Violation| {
            let may_come_first = wrong.place.position <= place.position
                || common_depth(&wrong.place.loops, &place.loops) > 0;
            wrong.steers && may_come_first && !is_covered(wrong.at)
        };
        let before = |instances: Set<'c>, wrong: &Violation<'c>| {
            let pairs = wrong.place.domain.clone().pair_with(place.domain.clone());
            let shared = common_depth(&wrong.place.loops, &place.loops);
            let later = pairs.in_order(0, shared, wrong.place.position <= place.position);
            later.map(Map::range).fold(instances, Set::subtract).coalesce()
        };

        let mut wrongs: Vec<&Violation> =
            self.violations.iter().chain(&self.stalls).filter(|wrong| counts(wrong)).collect();
        let mut conditions = Vec::new();
        let polynomial: Vec<_> =
            self.polynomial.iter().filter(|(_, wrong)| counts(wrong)).collect();
        for at_one_branch in polynomial.chunk_by(|a, b| a.1.at == b.1.at) {
            let (wrong, all) = (&at_one_branch[0].1, place.domain.clone());
            if at_one_branch.iter().any(|(obligation, _)| obligation.expr.depth() > 0) {
                wrongs.push(wrong);
            } else if wrong.place.position <= place.position
                || !all.clone().parameters().is_subset(&before(all, wrong).parameters())?
            {
                conditions.extend(
                    at_one_branch
                        .iter()
                        .map(|(each, _)| each.holds_for(each.expr.clone(), each.expr.clone())),
                );
            }
        }
        let reached =
            (!wrongs.is_empty()).then(|| wrongs.into_iter().fold(place.domain.clone(), before));
        Ok((reached, Condition::all(conditions)))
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
