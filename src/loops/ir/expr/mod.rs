//! Index expressions: polynomials over ideal integers, in a normal form.
//!
//! One type serves from the analysis of the IR to the emitted loop bounds. It needs neither LLVM
//! nor isl.

mod condition;
mod display;
mod interval;

pub use condition::Condition;
pub use interval::Interval;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Mul, Neg, Sub};

/// An integer that is fixed while the SCoP runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ParameterId(pub usize);

/// A loop counter or a named value of generated code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct VariableId(pub usize);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Atom {
    Parameter(ParameterId),
    /// The counter of the source loop at this depth, from the outermost.
    Counter(usize),
    Variable(VariableId),
    /// Division by a positive constant, rounded down.
    Floor(Expr, i64),
    Min(Expr, Expr),
    Max(Expr, Expr),
    Select(Box<Condition>, Expr, Expr),
}

/// A product of atoms, sorted. The empty one is 1.
pub type Monomial = Vec<Atom>;

/// A sum of monomials with non-zero coefficients.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Expr(BTreeMap<Monomial, i128>);

impl Atom {
    /// The expressions directly inside this atom.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Parameter(_) | Self::Counter(_) | Self::Variable(_) => Vec::new(),
            Self::Floor(dividend, _) => vec![dividend],
            Self::Min(a, b) | Self::Max(a, b) => vec![a, b],
            Self::Select(condition, a, b) => [condition.operands(), vec![a, b]].concat(),
        }
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }

    /// Whether the atom depends on parameters alone.
    pub fn is_invariant(&self) -> bool {
        !self.any(&|atom| matches!(atom, Self::Counter(_) | Self::Variable(_)))
    }

    fn replace(&self, with: &impl Fn(&Self) -> Option<Expr>) -> Expr {
        with(self).unwrap_or_else(|| match self {
            Self::Parameter(_) | Self::Counter(_) | Self::Variable(_) => self.clone().into(),
            Self::Floor(dividend, divisor) => dividend.replace(with).floor(*divisor),
            Self::Min(a, b) => a.replace(with).lesser(b.replace(with)),
            Self::Max(a, b) => a.replace(with).greater(b.replace(with)),
            Self::Select(test, a, b) => test.replace(with).select(a.replace(with), b.replace(with)),
        })
    }
}

impl Expr {
    pub fn counter(depth: usize) -> Self {
        Atom::Counter(depth).into()
    }

    pub fn counters(depth: usize) -> Vec<Self> {
        (0..depth).map(Self::counter).collect()
    }

    pub fn term(monomial: Monomial, coefficient: i128) -> Self {
        let mut term = Self::default();
        term.accumulate(monomial, coefficient);
        term
    }

    fn accumulate(&mut self, mut monomial: Monomial, coefficient: i128) {
        monomial.sort();
        let sum = self.0.remove(&monomial).unwrap_or(0) + coefficient;
        if sum != 0 {
            self.0.insert(monomial, sum);
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    /// The dividend and the divisor, if it is one division.
    pub fn as_floor(&self) -> Option<(&Self, i64)> {
        match self.terms().collect::<Vec<_>>()[..] {
            [(monomial, 1)] if let [Atom::Floor(dividend, divisor)] = &monomial[..] => {
                Some((dividend, *divisor))
            }
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some atom, at any depth, passes the test.
    pub fn any(&self, test: &impl Fn(&Atom) -> bool) -> bool {
        self.0.keys().flatten().any(|atom| atom.any(test))
    }

    pub fn mentions(&self, atom: &Atom) -> bool {
        self.any(&|candidate| candidate == atom)
    }

    /// The number of outer loops that must enclose a use of this expression.
    pub fn depth(&self) -> usize {
        let of_atom = |atom: &Atom| match atom {
            Atom::Counter(depth) => depth + 1,
            _ => atom.operands().into_iter().map(Self::depth).max().unwrap_or(0),
        };
        self.0.keys().flatten().map(of_atom).max().unwrap_or(0)
    }

    /// The number of atoms, at any depth.
    pub fn size(&self) -> usize {
        let of_atom = |atom: &Atom| 1 + atom.operands().into_iter().map(Self::size).sum::<usize>();
        self.0.keys().flatten().map(of_atom).sum()
    }

    /// The most factors in a term, with those inside its atoms.
    pub fn degree(&self) -> usize {
        let of_atom =
            |atom: &Atom| atom.operands().into_iter().map(Self::degree).fold(1, usize::max);
        self.0.keys().map(|monomial| monomial.iter().map(of_atom).sum()).max().unwrap_or(0)
    }

    /// Whether isl can represent this, given that a product of parameters is one more parameter.
    pub fn is_affine(&self) -> bool {
        self.0.keys().all(|monomial| match &monomial[..] {
            [atom] => atom.operands().into_iter().all(Self::is_affine),
            product => product.iter().all(Atom::is_invariant),
        })
    }

    /// Whether its range can be found: it is a sum of affine parts with invariant factors.
    pub fn has_affine_parts(&self) -> bool {
        self.split().1.values().all(Self::is_affine)
    }

    /// The parameters in it, at any depth.
    pub fn parameters(&self) -> BTreeSet<ParameterId> {
        let of_atom = |atom: &Atom| match atom {
            Atom::Parameter(id) => BTreeSet::from([*id]),
            _ => atom.operands().into_iter().flat_map(Self::parameters).collect(),
        };
        self.0.keys().flatten().flat_map(of_atom).collect()
    }

    /// Groups the terms by their invariant factor: `self = Σ factor × part`. The invariant terms
    /// are returned apart.
    pub fn split(&self) -> (Self, BTreeMap<Monomial, Self>) {
        let (mut invariant, mut parts) = (Self::default(), BTreeMap::<Monomial, Self>::new());
        for (monomial, coefficient) in self.terms() {
            let (factor, varying): (Monomial, Monomial) =
                monomial.iter().cloned().partition(Atom::is_invariant);
            if varying.is_empty() {
                invariant.accumulate(factor, coefficient);
            } else {
                parts.entry(factor).or_default().accumulate(varying, coefficient);
            }
        }
        (invariant, parts)
    }

    /// The change for a step of one in `atom`, if that does not depend on `atom`.
    pub fn slope(&self, atom: &Atom) -> Option<Self> {
        let stepped = self.replace(&|other| (other == atom).then(|| Self::from(atom.clone()) + 1));
        Some(stepped - self.clone()).filter(|slope| !slope.mentions(atom))
    }

    /// Replaces atoms, from the outside in.
    pub fn replace(&self, with: &impl Fn(&Atom) -> Option<Self>) -> Self {
        let product = |(monomial, coefficient): (&Monomial, i128)| {
            monomial.iter().fold(Self::from(coefficient), |left, atom| left * atom.replace(with))
        };
        self.terms().map(product).sum()
    }

    /// With each counter replaced by the expression at its depth.
    pub fn substitute(&self, counters: &[Self]) -> Self {
        self.replace(&|atom| {
            if let Atom::Counter(dim) = atom { Some(counters[*dim].clone()) } else { None }
        })
    }

    /// The change for a step of one in a counter, if that is a number.
    pub fn step(&self, dim: usize) -> Option<i128> {
        let counter = Atom::Counter(dim);
        let mut terms = self.terms().filter(|(monomial, _)| {
            monomial.iter().any(|atom| atom.any(&|inner| *inner == counter))
        });
        match (terms.next(), terms.next()) {
            (None, _) => Some(0),
            (Some((monomial, coefficient)), None) if monomial[..] == [counter.clone()] => {
                Some(coefficient)
            }
            _ => None,
        }
    }

    /// Whether the two differ by no more than a constant.
    pub fn is_parallel_to(&self, other: &Self) -> bool {
        let is_varying = |(monomial, _): &(&Monomial, i128)| !monomial.is_empty();
        self.terms().filter(is_varying).eq(other.terms().filter(is_varying))
    }

    pub fn constant_term(&self) -> i128 {
        self.0.get(&Monomial::new()).copied().unwrap_or(0)
    }

    /// Its value, given those of the parameters, counters and variables.
    pub fn evaluate(&self, value_of: &impl Fn(&Atom) -> i128) -> i128 {
        let atom = |atom: &Atom| match atom {
            Atom::Floor(a, divisor) => a.evaluate(value_of).div_euclid((*divisor).into()),
            Atom::Min(a, b) => a.evaluate(value_of).min(b.evaluate(value_of)),
            Atom::Max(a, b) => a.evaluate(value_of).max(b.evaluate(value_of)),
            Atom::Select(test, a, b) => if test.holds(value_of) { a } else { b }.evaluate(value_of),
            _ => value_of(atom),
        };
        let term = |(monomial, factor): (&Monomial, i128)| {
            monomial.iter().map(atom).fold(factor, i128::wrapping_mul)
        };
        self.terms().map(term).fold(0, i128::wrapping_add)
    }

    /// Divides every coefficient, if all are multiples of the divisor.
    pub fn divided(&self, divisor: i128) -> Option<Self> {
        let divide = |(monomial, coefficient): (&Monomial, i128)| {
            (coefficient % divisor == 0).then(|| (monomial.clone(), coefficient / divisor))
        };
        self.terms().map(divide).collect::<Option<_>>().map(Self)
    }

    /// Divides by a product of atoms, if every term has them.
    pub fn without_factor(&self, factor: &[Atom]) -> Option<Self> {
        let divide = |(monomial, coefficient): (&Monomial, i128)| {
            let mut rest = monomial.clone();
            for atom in factor {
                rest.remove(rest.iter().position(|known| known == atom)?);
            }
            Some(Self::term(rest, coefficient))
        };
        self.terms().map(divide).sum()
    }

    pub fn floor(self, divisor: i64) -> Self {
        assert!(divisor > 0);
        let constant = self.as_constant().map(|value| value.div_euclid(divisor.into()).into());
        let exact = constant.or_else(|| self.divided(divisor.into()));
        exact.unwrap_or_else(|| Atom::Floor(self, divisor).into())
    }

    /// The greatest multiple of `step` that is not above this.
    pub fn round_down(self, step: i64) -> Self {
        self.floor(step) * i128::from(step)
    }

    pub fn round_up(self, step: i64) -> Self {
        self.divided(step.into())
            .map_or((self.clone() + i128::from(step - 1)).round_down(step), |_| self)
    }

    /// The remainder, from zero to `divisor - 1`.
    pub fn modulo(self, divisor: i64) -> Self {
        self.clone() - self.round_down(divisor)
    }

    /// The expressions that this is the greatest of, or the least of.
    pub fn candidates(&self, of_greatest: bool) -> Vec<Self> {
        for (monomial, coefficient) in self.terms() {
            if let (([Atom::Max(a, b)], true) | ([Atom::Min(a, b)], false), 1) =
                ((&monomial[..], of_greatest), coefficient)
            {
                let rest = self.clone() - Self::term(monomial.clone(), 1);
                return [a, b]
                    .into_iter()
                    .flat_map(|part| (rest.clone() + part.clone()).candidates(of_greatest))
                    .collect();
            }
        }
        vec![self.clone()]
    }

    pub fn lesser(self, other: Self) -> Self {
        match (self.clone() - other.clone()).as_constant() {
            Some(..=0) => self,
            Some(_) => other,
            None => Atom::Min(self, other).into(),
        }
    }

    pub fn greater(self, other: Self) -> Self {
        match (self.clone() - other.clone()).as_constant() {
            Some(0..) => self,
            Some(_) => other,
            None => Atom::Max(self, other).into(),
        }
    }
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl From<i128> for Expr {
    fn from(constant: i128) -> Self {
        Self::term(Vec::new(), constant)
    }
}

impl From<Atom> for Expr {
    fn from(atom: Atom) -> Self {
        Self::term(vec![atom], 1)
    }
}

impl From<VariableId> for Expr {
    fn from(variable: VariableId) -> Self {
        Atom::Variable(variable).into()
    }
}

impl<T: Into<Self>> Add<T> for Expr {
    type Output = Self;
    fn add(mut self, other: T) -> Self {
        for (monomial, coefficient) in other.into().0 {
            self.accumulate(monomial, coefficient);
        }
        self
    }
}

impl Neg for Expr {
    type Output = Self;
    fn neg(mut self) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = -*coefficient);
        self
    }
}

impl<T: Into<Self>> Sub<T> for Expr {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<Self>> Mul<T> for Expr {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let (other, mut product) = (other.into(), Self::default());
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                product.accumulate([&left[..], &right[..]].concat(), a * b);
            }
        }
        product
    }
}

impl std::iter::Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn parameter(index: usize) -> Expr {
        Atom::Parameter(ParameterId(index)).into()
    }

    #[test]
    fn equal_polynomials_have_one_form() {
        let (i, n) = (Expr::counter(0), parameter(0));
        let factored = (i.clone() + 1) * (n.clone() - 1);
        assert_eq!(factored, n.clone() * i.clone() + n - i - 1);
        assert!((factored.clone() - factored).is_zero());
    }

    #[test]
    fn division_rounds_down() {
        assert_eq!(Expr::from(-7).floor(2).as_constant(), Some(-4));
        assert_eq!(Expr::from(-7).modulo(4).as_constant(), Some(1));
        assert_eq!((Expr::counter(0) * 8 + 4).floor(4), Expr::counter(0) * 2 + 1);
    }

    #[test]
    fn only_a_linear_use_has_a_slope() {
        let (i, j, n) = (Expr::counter(0), Expr::counter(1), parameter(0));
        let offset = i.clone() * n.clone() + j.floor(2);
        assert_eq!(offset.slope(&Atom::Counter(0)), Some(n));
        assert_eq!(offset.slope(&Atom::Counter(1)), None);
        assert_eq!(offset.slope(&Atom::Counter(2)), Some(0.into()));
        assert_eq!((i.clone() * i).slope(&Atom::Counter(0)), None);
    }

    #[test]
    fn a_product_is_affine_only_if_it_is_invariant() {
        assert!((parameter(0) * parameter(1) + Expr::counter(0).floor(3)).is_affine());
        assert!(!(parameter(0) * Expr::counter(0)).is_affine());
        assert!(!(parameter(0) * Expr::counter(0)).floor(3).is_affine());
    }
}
