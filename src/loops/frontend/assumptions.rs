//! What the model takes for granted, and how much of it is left to test at run time.

use std::collections::BTreeSet;

use super::block_domain::BlockDomain;
use super::obligation::{Given, Obligation, Risk};
use super::{Invariants, Parameter, common_depth};
use crate::isl::{Map, Set};
use crate::llvm::Instruction;
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;
use crate::loops::rejection::Result;

/// The instances at which the model would be wrong.
pub struct Violation<'c> {
    pub risk: Risk,
    pub at: Instruction,
    pub place: BlockDomain<'c>,
    /// Whether the original may then take another path than the model.
    pub steers: bool,
}

pub struct Assumptions<'c> {
    /// The parameter values that can occur, given that `limits::PARAMETER` is checked.
    pub known: Set<'c>,
    /// The user's part of that. The program checks it all the same.
    pub context: Condition,
    /// The known values for which the model is wrong, by risk. None is part of an earlier one.
    pub invalid: Vec<(Risk, Instruction, Set<'c>)>,
    /// Obligations that isl does not see, each with the domain where it must hold.
    pub polynomial: Vec<(Obligation, Instruction, Set<'c>)>,
}

impl<'c> Assumptions<'c> {
    /// Whether any is that an error block does not run.
    pub fn exclude_errors(&self) -> bool {
        let polynomial = self.polynomial.iter().map(|(each, ..)| each.risk);
        self.invalid
            .iter()
            .map(|(risk, ..)| *risk)
            .chain(polynomial)
            .any(|risk| risk == Risk::Error)
    }

    /// Those of some parameter values for which the model is right.
    pub fn assumed(&self, values: Set<'c>) -> Set<'c> {
        self.invalid
            .iter()
            .fold(values, |valid, (.., invalid)| valid.subtract(invalid.clone()).coalesce())
    }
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
    /// The parameters that only `limits::PARAMETER` bounds.
    wide: Vec<Expr>,
    pub violations: Vec<Violation<'c>>,
    /// Here the violation is every instance that relies on the obligation.
    pub polynomial: Vec<(Obligation, Violation<'c>)>,
    /// Those that need a parameter beyond `limits::PARAMETER`.
    remote: Vec<Violation<'c>>,
    stalls: Vec<Violation<'c>>,
}

impl<'c> Obligations<'c> {
    /// Takes a description on trust, for a use at some place.
    pub fn rely_on<T>(&mut self, given: Given<T>, place: &BlockDomain<'c>, at: Instruction) -> T {
        self.note(given, place, at, false)
    }

    /// The same for the description of a branch.
    pub fn steer_by<T>(&mut self, given: Given<T>, place: &BlockDomain<'c>, at: Instruction) -> T {
        self.note(given, place, at, true)
    }

    fn note<T>(
        &mut self,
        given: Given<T>,
        place: &BlockDomain<'c>,
        at: Instruction,
        steers: bool,
    ) -> T {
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
    pub fn exclude(&mut self, risk: Risk, place: BlockDomain<'c>, at: Instruction) {
        self.violations.push(Violation { risk, at, place, steers: true });
    }

    /// Notes that the original may get no further than a place. Nothing is assumed of that.
    pub fn stall(&mut self, place: BlockDomain<'c>, at: Instruction) {
        self.stalls.push(Violation { risk: Risk::NeverEnds, at, place, steers: true });
    }

    pub fn assess(
        mut self,
        polyhedra: &Polyhedra<'c>,
        invariants: &Invariants,
        parameters: &[Parameter],
    ) -> Result<Risks<'c>> {
        let mut polynomial = Vec::new();
        for (obligation, mut violation) in self.pending {
            let (expr, place) = (&obligation.expr, &mut violation.place);
            let holds = obligation.holds_for(expr.clone(), expr.clone());
            // Each stride or remainder would be one more parameter for isl, which learns nothing from it.
            if !expr.is_affine()
                || expr.depth() == 0 && obligation.min == obligation.max && holds != true.into()
            {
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
        let mut wide = polyhedra.parameters();
        wide.retain(|each| {
            let (min, max) = range_of(each, invariants, parameters);
            max.max(-min) == limits::PARAMETER
        });
        let (mut violations, mut remote) = (Vec::new(), Vec::new());
        for violation in self.violations {
            let instances = violation.place.domain.clone();
            if !instances.intersect_parameters(possible.clone()).is_empty()? {
                violations.push(violation);
            } else if !violation.place.domain.is_empty()? {
                remote.push(violation);
            }
        }
        violations.sort_by_key(|violation| violation.risk);
        Ok(Risks { possible, wide, violations, polynomial, remote, stalls: self.stalls })
    }
}

impl<'c> Risks<'c> {
    pub fn are_none(&self) -> bool {
        self.violations.is_empty() && self.polynomial.is_empty() && self.remote.is_empty()
    }

    pub fn discharge(
        &self,
        facts: Option<&Set<'c>>,
        context: Condition,
    ) -> Result<Assumptions<'c>> {
        let known = facts.into_iter().cloned().fold(self.possible.clone(), Set::intersect);
        let mut invalid: Vec<(Risk, Instruction, Set)> = Vec::new();
        'violations: for Violation { risk, at, place, .. } in &self.violations {
            let values = place.domain.clone().parameters().gist(known.clone()).coalesce();
            for (.., earlier) in &invalid {
                if values.is_subset(earlier)? {
                    continue 'violations;
                }
            }
            if !values.is_empty()? {
                invalid.push((*risk, *at, values));
            }
        }
        let polynomial = self.polynomial.iter().map(|(obligation, violation)| {
            (obligation.clone(), violation.at, violation.place.domain.clone())
        });
        Ok(Assumptions { known, context, invalid, polynomial: polynomial.collect() })
    }

    /// The instances of a place that no wrong turn comes before, or `None` if that is all of them,
    /// provided that a condition on the parameters holds. Branches that are covered do not count.
    /// `is_later` says of a parameter that it is first loaded after the place.
    pub fn surely_reached(
        &self,
        polyhedra: &Polyhedra<'c>,
        is_later: impl Fn(&Expr) -> bool,
        place: &BlockDomain<'c>,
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

        let comes_before_all = |wrong: &Violation<'c>| {
            let all = place.domain.clone();
            Result::Ok(
                wrong.place.position <= place.position
                    || !all.clone().parameters().is_subset(&before(all, wrong).parameters())?,
            )
        };

        let mut wrongs: Vec<&Violation> =
            self.violations.iter().chain(&self.stalls).filter(|wrong| counts(wrong)).collect();
        let mut conditions = Vec::new();
        for wrong in self.remote.iter().filter(|wrong| counts(wrong)).chain(wrongs.iter().copied())
        {
            let mut wide = polyhedra.parameters_of(&wrong.place.domain)?;
            // A bound that is loaded later cannot keep an earlier branch from its first run.
            wide.retain(|each| {
                self.wide.contains(each)
                    && !(wrong.place.position <= place.position && is_later(each))
            });
            if !wide.is_empty() && comes_before_all(wrong)? {
                conditions.extend(wide.into_iter().map(is_small));
            }
        }
        let polynomial: Vec<_> =
            self.polynomial.iter().filter(|(_, wrong)| counts(wrong)).collect();
        for at_one_branch in polynomial.chunk_by(|a, b| a.1.at == b.1.at) {
            let wrong = &at_one_branch[0].1;
            if at_one_branch.iter().any(|(obligation, _)| obligation.expr.depth() > 0) {
                wrongs.push(wrong);
            } else if comes_before_all(wrong)? {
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

/// Whether a parameter is within the bounds that the model takes for granted.
pub fn is_small(parameter: Expr) -> Condition {
    Condition::all([
        parameter.clone().at_least(-limits::PARAMETER),
        parameter.at_most(limits::PARAMETER),
    ])
}

fn range_of(parameter: &Expr, invariants: &Invariants, values: &[Parameter]) -> (i128, i128) {
    let limit = limits::PARAMETER;
    match parameter.terms().next().map(|(monomial, _)| &monomial[..]) {
        Some([Atom::Parameter(id)]) if let Parameter::Value(value) = values[id.0] => {
            let (min, max) = invariants.signed_range(value);
            (i128::from(min).max(-limit), i128::from(max).min(limit))
        }
        _ => (-limit, limit),
    }
}
