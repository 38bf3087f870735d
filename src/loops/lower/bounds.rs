//! Loop bounds and masks for a convex domain, given intervals for some of its counters.

use crate::isl::{Dim, Set};
use crate::loops::ir::expr::{Atom, Condition, Expr, Interval};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

/// An interval for each counter that has one.
#[derive(Clone)]
pub struct Window(pub Vec<Option<Interval>>);

/// Which points of a window must satisfy a constraint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    Some,
    All,
}

impl Window {
    pub fn with(&self, dim: usize, interval: Interval) -> Self {
        let mut window = self.clone();
        window.0[dim] = Some(interval);
        window
    }

    pub fn get(&self, dim: usize) -> Interval {
        self.0[dim].clone().expect("the counter has an interval")
    }

    /// The greatest value of a linear expression for `Some`, and the least for `All`.
    fn extreme(&self, expr: &Expr, points: Quantifier) -> Expr {
        expr.replace(&|atom| {
            let &Atom::Counter(dim) = atom else { return None };
            let wants_last = (coefficient(expr, dim) > 0) == (points == Quantifier::Some);
            Some(if wants_last { self.get(dim).last } else { self.get(dim).first })
        })
    }

    /// Whether every point satisfies every constraint.
    pub fn satisfies(&self, constraints: &[Expr]) -> Condition {
        Condition::all(
            constraints
                .iter()
                .map(|constraint| self.extreme(constraint, Quantifier::All).at_least(0)),
        )
    }

    /// The values of `dim` for which each constraint on it holds, within its own interval.
    pub fn solve(&self, dim: usize, constraints: &[Expr], points: Quantifier) -> Interval {
        let own = self.0[dim].clone();
        let (mut firsts, mut lasts): (Vec<Expr>, Vec<Expr>) =
            own.into_iter().map(|own| (own.first, own.last)).unzip();
        for constraint in constraints {
            let factor = coefficient(constraint, dim);
            let bound = || {
                self.extreme(&(constraint.clone() - Expr::counter(dim) * factor), points)
                    .floor(factor.abs() as i64)
            };
            match factor {
                0 => {}
                1.. => firsts.push(-bound()),
                _ => lasts.push(bound()),
            }
        }
        let bounded = "a domain is bounded";
        Interval {
            first: firsts.into_iter().reduce(Expr::greater).expect(bounded),
            last: lasts.into_iter().reduce(Expr::lesser).expect(bounded),
        }
    }
}

pub fn coefficient(linear: &Expr, dim: usize) -> i128 {
    linear
        .slope(&Atom::Counter(dim))
        .and_then(|slope| slope.as_constant())
        .expect("a linear constraint")
}

pub struct Domain<'a, 'c> {
    pub polyhedra: &'a Polyhedra<'c>,
    pub set: &'a Set<'c>,
    pub depth: usize,
}

impl<'c> Domain<'_, 'c> {
    pub fn project(&self, keeps: impl Fn(usize) -> bool) -> Set<'c> {
        let dropped = (0..self.depth).filter(|&dim| !keeps(dim));
        dropped.fold(self.set.clone(), |set, dim| set.eliminate(Dim::Out, dim, 1))
    }

    fn constraints(&self, set: &Set<'c>) -> Result<Vec<Expr>> {
        Ok(self.polyhedra.inequalities(set)?.ok_or(Reason::TooLarge("cases in its conditions"))?)
    }

    /// The constraints on the kept counters under which the domain has a point. Those that follow
    /// from it having one for the `given` counters are left out.
    pub fn shadow(
        &self,
        keeps: impl Fn(usize) -> bool,
        given: impl Fn(usize) -> bool,
    ) -> Result<Vec<Expr>> {
        let kept = self.project(|dim| keeps(dim) || given(dim));
        self.constraints(&kept.gist(self.project(given)))
    }

    /// An interval that covers the values of `dim` in the part of the domain within the window.
    pub fn cover(&self, dim: usize, window: &Window) -> Result<Interval> {
        let known = self.project(|other| other == dim || window.0[other].is_some());
        Ok(window.solve(dim, &self.constraints(&known.remove_divisions())?, Quantifier::Some))
    }
}
