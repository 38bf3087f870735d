//! Skips the loops of a border statement wherever its guard would fail throughout.
//!
//! ```text
//! for (k...) if (x < q) S;   becomes   if (x < q) for (k...) if (x < q) S;
//! ```

use crate::loops::ir::code::Code;
use crate::loops::ir::expr::{Atom, Condition};

pub fn skip_interiors(code: Code) -> Code {
    match with_test(code) {
        (code, Some(test)) => Code::choice(test, code, Code::nothing()),
        (code, None) => code,
    }
}

/// The code, and a condition without which it does nothing.
fn with_test(code: Code) -> (Code, Option<Condition>) {
    match code {
        Code::Run(instance) => {
            let test = instance.body.stores[0]
                .border
                .map(|node| instance.indices[&node].clone().at_least(1));
            (Code::Run(instance), test)
        }
        Code::For(header, body) => match with_test(*body) {
            (body, Some(test)) if test.mentions(&Atom::Variable(header.variable)) => {
                (Code::For(header, Box::new(Code::choice(test, body, Code::nothing()))), None)
            }
            (body, test) => (Code::For(header, Box::new(body)), test),
        },
        Code::If(condition, arms) => match *arms {
            [then, Code::Block(otherwise)] if otherwise.is_empty() => {
                let (then, test) = with_test(then);
                (Code::If(condition, Box::new([then, Code::nothing()])), test)
            }
            arms => (Code::If(condition, Box::new(arms.map(skip_interiors))), None),
        },
        other => (other.map_parts(skip_interiors), None),
    }
}
