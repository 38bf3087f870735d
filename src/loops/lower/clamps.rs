//! Frees a kernel's reads from their clamps, away from the edges.
//!
//! `a[min(max(x + k, 0), n - 1)]` is `a[x + k]` where `0 <= x + k < n`, and one load fills all lanes.

use super::storage::Point;
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::ir::{Body, Class, Node};

/// The point at which each clamp along `lane` takes its moving arm, and the constraints under which
/// they all do.
pub fn interior(body: &Body, lane: usize, point: &Point) -> (Point, Vec<Expr>) {
    let mut settler =
        Settler { lane: Atom::Counter(lane), point: point.clone(), constraints: Vec::new() };
    body.reads.iter().flat_map(|read| &read.subscripts).for_each(|each| drop(settler.expr(each)));
    // Likewise, a padded read is inside its bounds.
    for node in &body.nodes {
        if let Node::Index(test, ty) = node
            && ty.class == Class::Bool
        {
            settler.expr(test);
        }
    }
    (settler.point, settler.constraints)
}

struct Settler {
    lane: Atom,
    point: Point,
    constraints: Vec<Expr>,
}

impl Settler {
    fn expr(&mut self, expr: &Expr) -> Expr {
        let atoms = expr.terms().flat_map(|(monomial, _)| monomial);
        let settled: Vec<(&Atom, Expr)> =
            atoms.filter_map(|atom| Some((atom, self.atom(atom)?))).collect();
        expr.replace(&|atom| {
            settled.iter().find(|(known, _)| *known == atom).map(|(_, arm)| arm.clone())
        })
    }

    fn atom(&mut self, atom: &Atom) -> Option<Expr> {
        let (takes_first, a, b) = match atom {
            Atom::Min(a, b) => (a.clone().at_most(b.clone()), a, b),
            Atom::Max(a, b) => (a.clone().at_least(b.clone()), a, b),
            Atom::Select(test, a, b) => (Condition::clone(test), a, b),
            _ => return None,
        };
        // A mirror has two moving arms, of which the usual one moves forwards.
        let rank = |arm: &Expr| match arm.slope(&self.lane).map(|slope| slope.as_constant()) {
            Some(Some(slope)) => slope.signum() * 2,
            _ => 1,
        };
        let (arm, test) = match rank(a).cmp(&rank(b)) {
            std::cmp::Ordering::Greater => (a, takes_first),
            std::cmp::Ordering::Less => (b, takes_first.negated()),
            std::cmp::Ordering::Equal
                if (a.as_constant(), b.as_constant()) == (Some(1), Some(0)) =>
            {
                (a, takes_first)
            }
            std::cmp::Ordering::Equal => return None,
        };
        let parts = if let Condition::All(parts) = test { parts } else { vec![test] };
        let mut constraints = Vec::new();
        for part in parts {
            let Condition::NonNegative(operand) = part else { return None };
            constraints.push(Some(self.expr(&operand)).filter(is_linear)?);
        }
        let arm = self.expr(arm);
        self.constraints.extend(constraints);
        self.point.settle(atom.clone(), &arm);
        Some(arm)
    }
}

fn is_linear(expr: &Expr) -> bool {
    expr.terms().all(|(monomial, _)| {
        matches!(&monomial[..], [Atom::Counter(_)]) || monomial.iter().all(Atom::is_invariant)
    })
}
