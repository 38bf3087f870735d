//! Skips the loops of a border statement wherever its guard would fail throughout.
//!
//! ```text
//! for (k...) if (x < q) S;   becomes   if (x < q) for (k...) if (x < q) S;
//! ```

use super::Code;
use crate::loops::expr::{Atom, Condition};
use crate::loops::model::Scop;

pub fn skip_interiors(scop: &Scop, code: Code) -> Code {
    match with_test(scop, code) {
        (code, Some(test)) => Code::choice(test, code, Code::nothing()),
        (code, None) => code,
    }
}

/// The code, and a condition without which it does nothing.
fn with_test(scop: &Scop, code: Code) -> (Code, Option<Condition>) {
    match code {
        Code::Run(instance) => {
            let test = scop
                .statement(instance.statement)
                .border
                .map(|node| instance.index(node).clone().at_least(1));
            (Code::Run(instance), test)
        }
        Code::For(header, body) => match with_test(scop, *body) {
            (body, Some(test)) if test.mentions(&Atom::Variable(header.variable)) => {
                (Code::For(header, Box::new(Code::choice(test, body, Code::nothing()))), None)
            }
            (body, test) => (Code::For(header, Box::new(body)), test),
        },
        Code::If(condition, arms) => match *arms {
            [then, Code::Block(otherwise)] if otherwise.is_empty() => {
                let (then, test) = with_test(scop, then);
                (Code::If(condition, Box::new([then, Code::nothing()])), test)
            }
            arms => {
                (Code::If(condition, Box::new(arms.map(|arm| skip_interiors(scop, arm)))), None)
            }
        },
        Code::Block(parts) => {
            (Code::Block(parts.into_iter().map(|part| skip_interiors(scop, part)).collect()), None)
        }
        Code::Threads(team, body) => {
            (Code::Threads(team, Box::new(skip_interiors(scop, *body))), None)
        }
        other => (other, None),
    }
}
