//! Expressions as text: `p0` is a parameter, `i0` a source counter and `c0` a generated one.

use std::fmt::{self, Display, Formatter};

use super::{Atom, Condition, Expr, ParameterId, VariableId};

impl Display for ParameterId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "p{}", self.0)
    }
}

impl Display for VariableId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "c{}", self.0)
    }
}

impl VariableId {
    /// The variable that prints as `name`. isl calls its loop counters the same, by depth.
    pub fn named(name: &str) -> Option<Self> {
        name.strip_prefix('c')?.parse().ok().map(Self)
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Parameter(parameter) => parameter.fmt(f),
            Self::Counter(depth) => write!(f, "i{depth}"),
            Self::Variable(variable) => variable.fmt(f),
            Self::Floor(dividend, divisor) => write!(f, "floor({dividend}, {divisor})"),
            Self::Min(a, b) => write!(f, "min({a}, {b})"),
            Self::Max(a, b) => write!(f, "max({a}, {b})"),
            Self::Select(condition, a, b) => write!(f, "({condition} ? {a} : {b})"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let mut terms: Vec<_> = self.terms().collect();
        terms.sort_by_key(|(monomial, _)| monomial.is_empty());
        for (index, (monomial, coefficient)) in terms.into_iter().enumerate() {
            f.write_str(match (index, coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            let number = (coefficient.abs() != 1 || monomial.is_empty())
                .then(|| coefficient.abs().to_string());
            let factors = number.into_iter().chain(monomial.iter().map(Atom::to_string));
            f.write_str(&factors.collect::<Vec<_>>().join("*"))?;
        }
        Ok(())
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let joined = |parts: &[Self], separator| {
            parts.iter().map(Self::to_string).collect::<Vec<_>>().join(separator)
        };
        match (self, self.as_constant()) {
            (_, Some(value)) => value.fmt(f),
            (Self::NonNegative(value), _) => write!(f, "{value} >= 0"),
            (Self::Zero(value), _) => write!(f, "{value} == 0"),
            (Self::All(parts), _) => f.write_str(&joined(parts, " && ")),
            (Self::Any(parts), _) => write!(f, "({})", joined(parts, " || ")),
        }
    }
}
