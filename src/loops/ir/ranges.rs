//! The least and the greatest value of an expression on a domain, as functions of the parameters.

use std::collections::HashMap;

use itertools::Itertools;

use super::access::{Access, ArrayId, Extent};
use super::expr::{Condition, Expr, Interval};
use super::scop::{Scop, StatementId};
use crate::isl::{Result, Set};

/// Beyond every offset and subscript. It is the least value on an empty domain.
const FAR: i128 = 1 << 60;

/// The first statement with some domain, and the constraints of one of its accesses.
type Instances = (StatementId, Vec<Expr>);

pub struct Ranges<'a, 'c> {
    pub scop: &'a Scop<'c>,
    affine: HashMap<(Instances, Expr), Interval>,
    runs: HashMap<Instances, Condition>,
}

impl<'a, 'c> Ranges<'a, 'c> {
    pub fn new(scop: &'a Scop<'c>) -> Self {
        Self { scop, affine: HashMap::new(), runs: HashMap::new() }
    }

    fn domain(&self, id: StatementId, access: &Access) -> Set<'c> {
        let statement = self.scop.statement(id);
        access.within(&self.scop.polyhedra, &statement.domain, statement.depth())
    }

    /// The range where an access of a statement happens, if it ever does.
    pub fn on_access(&mut self, expr: &Expr, id: StatementId, access: &Access) -> Result<Interval> {
        Interval::of_parts(expr, |part| {
            let key = ((self.scop.first_alike(id), access.only_if.clone()), part.clone());
            if !self.affine.contains_key(&key) {
                let range = self.scop.polyhedra.range(part, &self.domain(id, access))?;
                self.affine.insert(key.clone(), range);
            }
            Ok(self.affine[&key].clone())
        })
    }

    /// Where distinct subscripts give distinct elements: each stride steps over all the dimensions inside it.
    pub fn has_distinct_elements(&mut self, array: ArrayId) -> Result<Condition> {
        let Some(strides) = self.scop.array(array).strides() else { return Ok(true.into()) };
        // A stride such as `n - k + 1` may have been recovered with either sign.
        let magnitude = |stride: &Expr| {
            let is_mixed =
                stride.terms().any(|(monomial, factor)| !monomial.is_empty() && factor < 0);
            if is_mixed { stride.clone().greater(-stride.clone()) } else { stride.clone() }
        };
        let strides: Vec<Expr> = strides.iter().map(magnitude).collect();
        let (last, mut lengths) = (strides.len() - 1, vec![None; strides.len()]);
        let orders = orders_of(&strides);
        for dim in orders.iter().flat_map(|order| order[1..].iter().copied()).unique() {
            let ends = |_, access: &Access| {
                let Extent::Elements(count) = &access.extent else { return Vec::new() };
                let more = if dim == last { count.clone() - 1 } else { 0.into() };
                let first = &access.subscripts[dim + access.subscripts.len() - strides.len()];
                vec![first.clone(), first.clone() + more]
            };
            let Some(range) = self.hull(array, ends)? else { return Ok(true.into()) };
            lengths[dim] = Some((range.last - range.first).greater(0.into()));
        }
        let holds = |order: &Vec<usize>| {
            let mut covered = strides[last].clone();
            Condition::all(order.windows(2).rev().map(|pair| {
                let length = lengths[pair[1]].clone().expect("it is an inner dimension");
                covered = covered.clone() + strides[pair[1]].clone() * length;
                strides[pair[0]].clone().at_least(covered.clone())
            }))
        };
        Ok(Condition::any(orders.iter().map(holds)))
    }

    /// The range of some expressions of each access to an array. If none runs, it is inverted.
    pub fn hull<E: IntoIterator<Item = Expr>>(
        &mut self,
        array: ArrayId,
        expressions: impl Fn(StatementId, &Access) -> E,
    ) -> Result<Option<Interval>> {
        let mut groups: Vec<(Condition, Vec<Expr>, Vec<Expr>)> = Vec::new();
        let uses = self.scop.accesses_to(array).flat_map(|(id, access)| {
            expressions(id, access).into_iter().map(move |expr| (id, access, expr))
        });
        for (id, access, expr) in uses {
            let key = (self.scop.first_alike(id), access.only_if.clone());
            if !self.runs.contains_key(&key) {
                self.runs.insert(
                    key.clone(),
                    self.scop.polyhedra.is_inhabited(&self.domain(id, access))?,
                );
            }
            let (range, runs) = (self.on_access(&expr, id, access)?, &self.runs[&key]);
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

/// The orders that an array's dimensions may have, from the outermost. Nothing says which of two or three
/// unrelated strides is the longer.
fn orders_of(strides: &[Expr]) -> Vec<Vec<usize>> {
    let outer = strides.len() - 1;
    let is_unrelated = |[a, b]: [&Expr; 2]| {
        a.degree() == 1 && b.degree() == 1 && a.parameters().is_disjoint(&b.parameters())
    };
    let is_open = outer <= 3 && strides[..outer].iter().array_combinations().all(is_unrelated);
    let orders = (0..outer).permutations(outer).take(if is_open { usize::MAX } else { 1 });
    orders.map(|order| [order, vec![outer]].concat()).collect()
}
