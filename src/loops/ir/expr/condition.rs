//! Conditions on index expressions.

use std::collections::BTreeSet;

use super::{Atom, Expr, ParameterId};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Condition {
    NonNegative(Expr),
    Zero(Expr),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Expr {
    pub fn at_most(self, other: impl Into<Self>) -> Condition {
        Condition::non_negative(other.into() - self)
    }

    pub fn at_least(self, other: impl Into<Self>) -> Condition {
        Condition::non_negative(self - other)
    }

    pub fn below(self, other: impl Into<Self>) -> Condition {
        (self + 1).at_most(other)
    }

    /// For `test ? 1 : 0`, the test, if it is a conjunction of inequalities.
    pub fn as_test(&self) -> Option<&Condition> {
        let [Atom::Select(test, ..)] = &self.terms().next()?.0[..] else { return None };
        let parts =
            if let Condition::All(parts) = &**test { parts } else { std::slice::from_ref(&**test) };
        let is_plain = parts.iter().all(|part| matches!(part, Condition::NonNegative(_)));
        (is_plain && *self == test.clone().select(1.into(), 0.into())).then_some(test)
    }

    pub fn equals(self, other: impl Into<Self>) -> Condition {
        let difference = self - other;
        difference.as_constant().map_or(Condition::Zero(difference), |value| (value == 0).into())
    }
}

impl From<bool> for Condition {
    fn from(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }
}

impl Condition {
    pub fn non_negative(value: Expr) -> Self {
        value.as_constant().map_or(Self::NonNegative(value), |value| (value >= 0).into())
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false, Self::Any)
    }

    fn join(
        parts: impl IntoIterator<Item = Self>,
        neutral: bool,
        make: fn(Vec<Self>) -> Self,
    ) -> Self {
        // Whether the second adds nothing to the first.
        let covers = |a: &Self, b: &Self| match (a, b) {
            (Self::NonNegative(x), Self::NonNegative(y)) if x != y && x.is_parallel_to(y) => {
                (x.constant_term() < y.constant_term()) == neutral
            }
            _ => a == b,
        };
        let mut kept = Vec::new();
        let spliced = |part| match part {
            Self::All(inner) if neutral => inner,
            Self::Any(inner) if !neutral => inner,
            other => vec![other],
        };
        for part in parts.into_iter().flat_map(spliced) {
            match part.as_constant() {
                Some(value) if value != neutral => return part,
                None if kept.iter().any(|other| covers(other, &part)) => {}
                None => {
                    kept.retain(|other| !covers(&part, other));
                    kept.push(part);
                }
                _ => {}
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { make(kept) }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// The conditions that must all hold.
    pub fn parts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::NonNegative(value) => value.clone().below(0),
            Self::Zero(value) => Self::any([value.clone().below(0), value.clone().at_least(1)]),
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
        }
    }

    pub fn select(self, yes: Expr, no: Expr) -> Expr {
        match self.as_constant() {
            Some(false) => no,
            None if yes != no => Atom::Select(Box::new(self), yes, no).into(),
            _ => yes,
        }
    }

    /// The expressions that are compared with zero.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::NonNegative(value) | Self::Zero(value) => vec![value],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::operands).collect(),
        }
    }

    pub fn parameters(&self) -> BTreeSet<ParameterId> {
        self.operands().into_iter().flat_map(Expr::parameters).collect()
    }

    pub fn mentions(&self, atom: &Atom) -> bool {
        self.operands().into_iter().any(|operand| operand.mentions(atom))
    }

    pub fn holds(&self, value_of: &impl Fn(&Atom) -> i128) -> bool {
        match self {
            Self::NonNegative(value) => value.evaluate(value_of) >= 0,
            Self::Zero(value) => value.evaluate(value_of) == 0,
            Self::All(parts) => parts.iter().all(|part| part.holds(value_of)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(value_of)),
        }
    }

    /// With each operand changed.
    pub fn map(&self, change: &impl Fn(&Expr) -> Expr) -> Self {
        match self {
            Self::NonNegative(value) => change(value).at_least(0),
            Self::Zero(value) => change(value).equals(0),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map(change))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map(change))),
        }
    }

    pub fn is_affine(&self) -> bool {
        self.operands().into_iter().all(Expr::is_affine)
    }

    pub fn replace(&self, with: &impl Fn(&Atom) -> Option<Expr>) -> Self {
        self.map(&|operand| operand.replace(with))
    }
}
