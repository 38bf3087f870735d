//! Ranges of values, with expressions for their ends.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Expr, Monomial};

/// Both ends are included.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Interval {
    pub first: Expr,
    pub last: Expr,
}

impl Interval {
    /// `width` values from `first` on.
    pub fn from(first: Expr, width: i64) -> Self {
        Self { last: first.clone() + i128::from(width - 1), first }
    }

    pub fn within(self, other: Self) -> Self {
        Self { first: self.first.greater(other.first), last: self.last.lesser(other.last) }
    }

    /// The range of a polynomial, from those of the parts that have different invariant factors.
    pub fn of_parts<E>(
        expr: &Expr,
        mut range_of: impl FnMut(&Expr) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let (invariant, parts) = expr.split();
        let mut factors = BTreeMap::<&Monomial, Expr>::new();
        for (factor, part) in &parts {
            for (varying, coefficient) in part.terms() {
                let sum = factors.entry(varying).or_default();
                *sum = sum.clone() + Expr::term(factor.clone(), coefficient);
            }
        }
        let by_factor = parts.iter().map(|(own, part)| (Expr::term(own.clone(), 1), part.clone()));
        let range = Self::of_products(&invariant, by_factor, &mut range_of)?;
        // With a stride such as `n - k`, a counter is in several parts, and cannot be at both ends at once.
        if factors.values().all(|sum| sum.terms().map(|(_, each)| each > 0).all_equal()) {
            return Ok(range);
        }
        let by_counter = factors.into_iter().map(|(own, sum)| (sum, Expr::term(own.clone(), 1)));
        Ok(range.within(Self::of_products(&invariant, by_counter, &mut range_of)?))
    }

    /// Of a sum of invariant factors, each times a part.
    fn of_products<E>(
        start: &Expr,
        products: impl Iterator<Item = (Expr, Expr)>,
        range_of: &mut impl FnMut(&Expr) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let mut sum = Self { first: start.clone(), last: start.clone() };
        for (factor, part) in products {
            let is_positive = factor.as_constant().is_some_and(|own| own > 0);
            let Self { first, last } = range_of(&part)?;
            let (a, b) = (first * factor.clone(), last * factor);
            let (first, last) =
                if is_positive { (a, b) } else { (a.clone().lesser(b.clone()), a.greater(b)) };
            sum = Self { first: sum.first + first, last: sum.last + last };
        }
        Ok(sum)
    }
}
