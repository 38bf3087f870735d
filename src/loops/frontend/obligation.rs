//! What must hold for a description of the IR to be exact.

use std::collections::BTreeSet;

use crate::loops::ir::expr::{Condition, Expr};

/// What would make the model wrong. The program checks them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A Fortran array has gaps between the elements of a column.
    Strided,
    /// Integers that a loop swaps, such as the sizes of two grids, differ.
    Unequal,
    Wraps,
    NeverEnds,
    /// An error block runs.
    Error,
}

/// An expression must stay within bounds, so that it equals the machine integer it stands for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obligation {
    pub expr: Expr,
    pub min: Option<i128>,
    pub max: Option<i128>,
    pub risk: Risk,
}

impl Obligation {
    /// The obligation for an expression that ranges from `least` to `greatest`.
    pub fn holds_for(&self, least: Expr, greatest: Expr) -> Condition {
        let above = self.min.map(|min| least.at_least(min));
        Condition::all(above.into_iter().chain(self.max.map(|max| greatest.at_most(max))))
    }
}

/// Something that is true of the IR wherever its obligations hold.
#[derive(Clone)]
pub struct Given<T> {
    pub value: T,
    pub obligations: BTreeSet<Obligation>,
}

impl<T> Given<T> {
    pub fn plainly(value: T) -> Self {
        Self { value, obligations: BTreeSet::new() }
    }

    pub fn obliged_depth(&self) -> usize {
        self.obligations.iter().map(|obligation| obligation.expr.depth()).max().unwrap_or(0)
    }

    /// Whether a check can decide its obligations.
    pub fn is_checkable(&self) -> bool {
        self.obligations.iter().all(|obligation| obligation.expr.has_affine_parts())
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Given<U> {
        Given { value: change(self.value), obligations: self.obligations }
    }

    pub fn zip<U, V>(mut self, other: Given<U>, join: impl FnOnce(T, U) -> V) -> Given<V> {
        self.obligations.extend(other.obligations);
        self.map(|value| join(value, other.value))
    }
}

impl Given<Expr> {
    /// The number of outer loops whose counters it needs.
    pub fn depth(&self) -> usize {
        self.value.depth().max(self.obliged_depth())
    }
}
