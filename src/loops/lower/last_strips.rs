//! Moves a last strip that is not full back into the one before it, so that it runs in vectors too.
//! That repeats some iterations, which must only store the same values again.
//!
//! ```text
//! for (t = 0; t < n; t += 8)          becomes, if n >= 8    for (t = 0; t < n; t += 8)
//!   for (j...)                                                for (j...)
//!     for (i = t; i < min(t + 8, n); i++)                       for (i in 8 from min(t, n - 8))
//! ```

use crate::loops::ir::Scop;
use crate::loops::ir::code::{Code, Loop, Role};
use crate::loops::ir::expr::{Atom, Expr};

pub fn overlap(scop: &Scop, code: Code) -> Code {
    if let Code::For(strips, body) = &code
        && strips.step > 1
        && let Some([full, short]) = variants(scop, strips, body)
    {
        let is_long =
            (strips.last.clone() - strips.first.clone() + 1).at_least(i128::from(strips.step));
        let around = |body| Code::For(strips.clone(), Box::new(body));
        return Code::choice(is_long, around(full), around(short));
    }
    code.map_parts(|part| overlap(scop, part))
}

/// Of a perfect nest that ends in the strip: with a full one, and with a scalar loop for a range that is
/// shorter than that.
fn variants(scop: &Scop, strips: &Loop, nest: &Code) -> Option<[Code; 2]> {
    let [Code::For(header, body)] = nest.flattened()[..] else { return None };
    let (start, width) = (Expr::from(strips.variable), i128::from(strips.step));
    let follows = |expr: &Expr| expr.mentions(&Atom::Variable(strips.variable));
    if !follows(&header.first) && !follows(&header.last) {
        let inner = variants(scop, strips, body)?;
        return Some(inner.map(|own| Code::For(header.clone(), Box::new(own))));
    }
    let is_repeatable = |part: &&Code| match part {
        Code::Run(own) => {
            let mut addresses = own.reads.iter().chain(&own.writes);
            scop.is_repeatable(&own.body)
                && !addresses.any(|each| each.moves_with(strips.variable))
                && !own.indices.values().any(follows)
        }
        _ => false,
    };
    let is_strip = header.role == Role::Vector(strips.step)
        && header.first == start
        && header.last == strips.last.clone().lesser(start.clone() + (width - 1));
    (is_strip && body.flattened().iter().all(is_repeatable)).then(|| {
        let first = start.lesser(strips.last.clone() - (width - 1));
        let full = Loop { last: first.clone() + (width - 1), first, ..header.clone() };
        let short = Loop { last: strips.last.clone(), role: Role::Control, ..header.clone() };
        [full, short].map(|own| Code::For(own, body.clone()))
    })
}
