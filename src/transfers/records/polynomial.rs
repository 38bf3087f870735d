//! Polynomials with integer coefficients, in numbered symbols.

use std::collections::BTreeMap;

/// The highest degree and the most terms.
const DEGREE: usize = 4;
const TERMS: usize = 16;

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Polynomial(BTreeMap<Vec<usize>, i64>);

impl Polynomial {
    pub fn number(number: i64) -> Self {
        Self::of([(Vec::new(), number)]).expect("it is small")
    }

    pub fn symbol(symbol: usize) -> Self {
        Self([(vec![symbol], 1)].into())
    }

    /// Like each operation, this fails on an overflow, and past a limit.
    pub fn of(terms: impl IntoIterator<Item = (Vec<usize>, i64)>) -> Option<Self> {
        let mut sum = BTreeMap::<_, i64>::new();
        for (mut factors, times) in terms {
            factors.sort_unstable();
            let known = sum.entry(factors).or_default();
            *known = known.checked_add(times)?;
        }
        sum.retain(|_, times| *times != 0);
        (sum.len() <= TERMS && sum.keys().all(|factors| factors.len() <= DEGREE))
            .then_some(Self(sum))
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[usize], i64)> {
        self.0.iter().map(|(factors, &times)| (&factors[..], times))
    }

    pub fn coefficient(&self, factors: &[usize]) -> i64 {
        self.0.get(factors).copied().unwrap_or(0)
    }

    pub fn plus(&self, other: &Self, times: i64) -> Option<Self> {
        Self::of(self.0.clone().into_iter().chain(other.times(&Self::number(times))?.0))
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let pairs = self.terms().flat_map(|a| other.terms().map(move |b| (a, b)));
        let products = pairs.map(|((a, x), (b, y))| Some(([a, b].concat(), x.checked_mul(y)?)));
        Self::of(products.collect::<Option<Vec<_>>>()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_and_a_column_make_the_counter_again() {
        let [counter, row, width] = [0, 1, 2].map(Polynomial::symbol);
        let column = counter.plus(&row.times(&width).unwrap(), -1).unwrap();
        assert_eq!(width.times(&row).unwrap().plus(&column, 1), Some(counter));
    }

    #[test]
    fn an_overflow_fails() {
        assert_eq!(Polynomial::number(i64::MAX).plus(&Polynomial::number(1), 1), None);
    }
}
