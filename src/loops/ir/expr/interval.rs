//! Ranges of values, with expressions for their ends.

use super::Expr;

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
        let mut sum = Self { first: invariant.clone(), last: invariant };
        for (factor, part) in parts {
            let (is_positive, factor) = (factor.is_empty(), Expr::term(factor, 1));
            let Self { first, last } = range_of(&part)?;
            let (a, b) = (first * factor.clone(), last * factor);
            let (first, last) =
                if is_positive { (a, b) } else { (a.clone().lesser(b.clone()), a.greater(b)) };
            sum = Self { first: sum.first + first, last: sum.last + last };
        }
        Ok(sum)
    }
}
