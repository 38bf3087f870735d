//! The least and the greatest value of an expression on a domain, as functions of the parameters.

use std::collections::HashMap;

use super::bounds::Interval;
use crate::isl::{Result, Set};
use crate::loops::expr::{Condition, Expr};
use crate::loops::model::{Scop, StatementId};

/// Beyond every offset and subscript. It is the least value on an empty domain.
const FAR: i128 = 1 << 60;

pub struct Ranges<'a, 'c> {
    pub scop: &'a Scop<'c>,
    affine: HashMap<(StatementId, Expr), Interval>,
    runs: HashMap<StatementId, Condition>,
}

impl<'a, 'c> Ranges<'a, 'c> {
    pub fn new(scop: &'a Scop<'c>) -> Self {
        Self { scop, affine: HashMap::new(), runs: HashMap::new() }
    }

    /// Whether a domain has a point.
    pub fn is_inhabited(&self, domain: &Set<'c>) -> Result<Condition> {
        let parameters = domain.clone().parameters();
        let anywhere = parameters.space().universe();
        self.scop.polyhedra.condition(parameters, anywhere)
    }

    /// The range on a domain that has a point. It is exact for an affine expression. Parts with
    /// different invariant factors are bounded one by one.
    pub fn on_domain(&self, expr: &Expr, domain: &Set<'c>) -> Result<Interval> {
        sum_of_parts(expr, |part| self.solve(part, domain))
    }

    /// The same for a statement's domain.
    pub fn on_statement(&mut self, expr: &Expr, id: StatementId) -> Result<Interval> {
        sum_of_parts(expr, |part| {
            let key = (id, part.clone());
            if !self.affine.contains_key(&key) {
                let range = self.solve(part, &self.scop.statement(id).domain)?;
                self.affine.insert(key.clone(), range);
            }
            Ok(self.affine[&key].clone())
        })
    }

    fn solve(&self, affine: &Expr, domain: &Set<'c>) -> Result<Interval> {
        let polyhedra = &self.scop.polyhedra;
        let values = polyhedra.values(affine, domain)?.coalesce();
        let read = |end| polyhedra.expression(end, values.clone().parameters());
        Ok(Interval {
            first: read(values.clone().minimum(0))?,
            last: read(values.clone().maximum(0))?,
        })
    }

    /// The range of several expressions, each on its own statement. If none runs, it is inverted.
    pub fn hull(
        &mut self,
        uses: impl IntoIterator<Item = (StatementId, Expr)>,
    ) -> Result<Interval> {
        let mut groups: Vec<(Condition, Vec<Expr>, Vec<Expr>)> = Vec::new();
        for (id, expr) in uses {
            if !self.runs.contains_key(&id) {
                self.runs.insert(id, self.is_inhabited(&self.scop.statement(id).domain)?);
            }
            let (range, runs) = (self.on_statement(&expr, id)?, &self.runs[&id]);
            let index = groups.iter().position(|(known, ..)| known == runs).unwrap_or_else(|| {
                groups.push((runs.clone(), Vec::new(), Vec::new()));
                groups.len() - 1
            });
            merge(&mut groups[index].1, range.first, Expr::lesser);
            merge(&mut groups[index].2, range.last, Expr::greater);
        }
        let reduce = |ends: Vec<Expr>, pick| ends.into_iter().reduce(pick).expect("there is a use");
        let guarded = groups.into_iter().map(|(runs, firsts, lasts)| {
            let first =
                runs.clone().select(reduce(firsts, Expr::lesser as fn(_, _) -> _), FAR.into());
            (first, runs.select(reduce(lasts, Expr::greater), (-FAR).into()))
        });
        let (firsts, lasts) = guarded.unzip();
        Ok(Interval { first: reduce(firsts, Expr::lesser), last: reduce(lasts, Expr::greater) })
    }
}

/// Adds a candidate for an end, unless it differs from another by a constant alone.
fn merge(ends: &mut Vec<Expr>, new: Expr, pick: fn(Expr, Expr) -> Expr) {
    match ends.iter_mut().find(|end| ((**end).clone() - new.clone()).as_constant().is_some()) {
        Some(end) => *end = pick(end.clone(), new),
        None => ends.push(new),
    }
}

fn sum_of_parts(
    expr: &Expr,
    mut range_of: impl FnMut(&Expr) -> Result<Interval>,
) -> Result<Interval> {
    let (invariant, parts) = expr.split();
    let mut sum = Interval { first: invariant.clone(), last: invariant };
    for (factor, part) in parts {
        let (is_positive, factor) = (factor.is_empty(), Expr::term(factor, 1));
        let Interval { first, last } = range_of(&part)?;
        let (a, b) = (first * factor.clone(), last * factor);
        let (first, last) =
            if is_positive { (a, b) } else { (a.clone().lesser(b.clone()), a.greater(b)) };
        sum = Interval { first: sum.first + first, last: sum.last + last };
    }
    Ok(sum)
}
