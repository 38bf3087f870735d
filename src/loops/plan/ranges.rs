//! The least and the greatest value of an expression on a domain, as functions of the parameters.

use std::collections::HashMap;

use crate::isl::Result;
use crate::loops::expr::{Condition, Expr, Interval};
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

    /// The range on a statement's domain, if that has a point.
    pub fn on_statement(&mut self, expr: &Expr, id: StatementId) -> Result<Interval> {
        Interval::of_parts(expr, |part| {
            let key = (id, part.clone());
            if !self.affine.contains_key(&key) {
                let range = self.scop.polyhedra.range(part, &self.scop.statement(id).domain)?;
                self.affine.insert(key.clone(), range);
            }
            Ok(self.affine[&key].clone())
        })
    }

    /// The range of several expressions, each on its own statement. If none runs, it is inverted.
    pub fn hull(
        &mut self,
        uses: impl IntoIterator<Item = (StatementId, Expr)>,
    ) -> Result<Option<Interval>> {
        let mut groups: Vec<(Condition, Vec<Expr>, Vec<Expr>)> = Vec::new();
        for (id, expr) in uses {
            if !self.runs.contains_key(&id) {
                self.runs
                    .insert(id, self.scop.polyhedra.is_inhabited(&self.scop.statement(id).domain)?);
            }
            let (range, runs) = (self.on_statement(&expr, id)?, &self.runs[&id]);
            let index = groups.iter().position(|(known, ..)| known == runs).unwrap_or_else(|| {
                groups.push((runs.clone(), Vec::new(), Vec::new()));
                groups.len() - 1
            });
            merge(&mut groups[index].1, range.first, Expr::lesser);
            merge(&mut groups[index].2, range.last, Expr::greater);
        }
        if groups.is_empty() {
            return Ok(None);
        }
        let reduce = |ends: Vec<Expr>, pick| ends.into_iter().reduce(pick).expect("there is a use");
        let guarded = groups.into_iter().map(|(runs, firsts, lasts)| {
            let first =
                runs.clone().select(reduce(firsts, Expr::lesser as fn(_, _) -> _), FAR.into());
            (first, runs.select(reduce(lasts, Expr::greater), (-FAR).into()))
        });
        let (firsts, lasts) = guarded.unzip();
        Ok(Some(Interval {
            first: reduce(firsts, Expr::lesser),
            last: reduce(lasts, Expr::greater),
        }))
    }
}

/// Adds a candidate for an end, unless it differs from another by a constant alone.
fn merge(ends: &mut Vec<Expr>, new: Expr, pick: fn(Expr, Expr) -> Expr) {
    match ends.iter_mut().find(|end| ((**end).clone() - new.clone()).as_constant().is_some()) {
        Some(end) => *end = pick(end.clone(), new),
        None => ends.push(new),
    }
}
