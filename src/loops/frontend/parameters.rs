//! The integers that are fixed while a SCoP runs.

use crate::llvm::{Instruction, Module, Type, Value};
use crate::loops::ir::expr::Expr;

#[derive(Clone, PartialEq, Eq)]
pub enum Parameter {
    /// An integer of the IR, taken as signed.
    Value(Value),
    /// A part of the bytes from one pointer to another, when those are divided by `unit`.
    Distance { to: Value, from: Value, unit: i64, part: Part },
    /// A quotient of earlier parameters, rounded down. It is beyond `limits::PARAMETER` if the divisor
    /// is not positive, or if either overflows.
    Quotient { dividend: Expr, divisor: Expr, sources: Vec<Value> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Quotient,
    Remainder,
}

impl Parameter {
    pub fn ty(&self, module: Module) -> Type {
        match self {
            Self::Value(value) => value.ty(),
            Self::Distance { .. } | Self::Quotient { .. } => module.integer_type(64),
        }
    }

    /// The values that it is computed from.
    pub fn sources(&self) -> Vec<Value> {
        match *self {
            Self::Value(value) => vec![value],
            Self::Quotient { ref sources, .. } => sources.clone(),
            Self::Distance { to, from, .. } => vec![to, from],
        }
    }

    /// In the source's words, as seen from `user`.
    pub fn name(&self, user: Instruction) -> Option<String> {
        match *self {
            Self::Value(value) => value.source_path(user),
            Self::Quotient { .. } => None,
            Self::Distance { to, from, unit, part } => {
                let operator = if part == Part::Quotient { '/' } else { '%' };
                Some(format!(
                    "({} - {}) {operator} {unit}",
                    to.source_path(user)?,
                    from.source_path(user)?
                ))
            }
        }
    }
}
