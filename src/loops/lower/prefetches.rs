//! Asks early for the rows that a kernel comes to next. It jumps from row to row too soon for the
//! processor to see that by itself. A prefetch cannot fault, and changes nothing.

use crate::loops::ir::code::{Address, Code, Span};
use crate::loops::ir::expr::{Atom, Expr, VariableId};
use crate::loops::search::LINE_BYTES;

/// The lines of a span's elements, if those lie side by side, with another value for one variable.
pub fn row(address: &Address, span: Span, (variable, value): (VariableId, Expr)) -> Code {
    // The pointer to a row beyond its table must not be loaded.
    let slope = address.slope(span.variable).filter(|_| address.entry().is_none());
    let Some(bytes) = slope.filter(|bytes| (1..=8).contains(bytes)) else { return Code::nothing() };
    let line = |element: i64| {
        let moved = |atom: &Atom| match *atom {
            Atom::Variable(own) if own == span.variable => Some(i128::from(element).into()),
            Atom::Variable(own) if own == variable => Some(value.clone()),
            _ => None,
        };
        Code::Prefetch(address.map(|expr| expr.replace(&moved)))
    };
    Code::Block((0..span.width).step_by(LINE_BYTES as usize / bytes as usize).map(line).collect())
}
