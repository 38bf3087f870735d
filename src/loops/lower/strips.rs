//! Gives a short innermost loop a second version of constant length, for the strips that are full.
//! LLVM can unroll that one, and the test between the two is moved out of the loop around them.

use crate::loops::ir::code::{Code, Loop, Role};
use crate::loops::ir::expr::{Atom, Condition, Expr, Interval, VariableId};
use crate::loops::search::UNROLLED;

pub fn separate_full(code: Code) -> Code {
    match code.map_parts(separate_full) {
        Code::For(header, body) if !matches!(header.role, Role::Hot | Role::Control) => {
            repeat(header, *body)
        }
        other => other,
    }
}

fn repeat(header: Loop, body: Code) -> Code {
    if let Code::If(is_full, arms) = &body
        && matches!(&arms[1], Code::For(Loop { role: Role::Control, .. }, inner) if !inner.has_loop())
        && let Some(code) = unswitched(&header, is_full, arms)
    {
        return code;
    }
    let is_short = |(first, last): &(Expr, Expr)| {
        (last.clone() - first.clone())
            .as_constant()
            .is_some_and(|distance| (1..UNROLLED as i128).contains(&distance))
    };
    let (firsts, lasts) = (header.first.candidates(true), header.last.candidates(false));
    let mut pairs =
        firsts.iter().flat_map(|first| lasts.iter().map(|last| (first.clone(), last.clone())));
    let (Some((first, last)), false) = (pairs.find(is_short), body.has_loop()) else {
        return Code::For(header, Box::new(body));
    };
    let starts = firsts.into_iter().map(|each| each.at_most(first.clone()));
    let is_full =
        Condition::all(starts.chain(lasts.into_iter().map(|each| each.at_least(last.clone()))));
    let full = Code::For(Loop { first, last, ..header }, Box::new(body.clone()));
    Code::choice(is_full, full, Code::For(Loop { role: Role::Control, ..header }, Box::new(body)))
}

/// In a wavefront, the strips are full in the middle part of the loop around them.
fn unswitched(header: &Loop, is_full: &Condition, [full, partial]: &[Code; 2]) -> Option<Code> {
    let run = |first: Expr, last: Expr, body: &Code| {
        Code::For(Loop { first, last, ..header.clone() }, Box::new(body.clone()))
    };
    let whole = |body| run(header.first.clone(), header.last.clone(), body);
    let tests = if let Condition::All(tests) = is_full {
        &tests[..]
    } else {
        std::slice::from_ref(is_full)
    };
    let (moving, fixed): (Vec<_>, Vec<_>) =
        tests.iter().cloned().partition(|test| test.mentions(&Atom::Variable(header.variable)));
    if moving.is_empty() {
        return Some(Code::choice(is_full.clone(), whole(full), whole(partial)));
    }
    let all = Interval { first: header.first.clone(), last: header.last.clone() };
    let narrow = |range, test| narrowed(range, header.variable, test).filter(|_| header.step == 1);
    let middle = moving.iter().try_fold(all.clone(), narrow)?;
    let first = middle.first.lesser(all.last.clone() + 1).greater(all.first.clone());
    let rest =
        Condition::all(fixed).select((middle.last + 1).greater(first.clone()), first.clone());
    Some(Code::Block(vec![
        run(all.first, first.clone() - 1, partial),
        run(first, rest.clone() - 1, full),
        run(rest, all.last, partial),
    ]))
}

/// The values of a variable, within a range, that pass a test.
fn narrowed(range: Interval, variable: VariableId, test: &Condition) -> Option<Interval> {
    let (Condition::NonNegative(value), atom) = (test, Atom::Variable(variable)) else {
        return None;
    };
    let division = value.terms().find_map(|(monomial, sign)| match &monomial[..] {
        [Atom::Floor(dividend, divisor)] if dividend.mentions(&atom) && sign.abs() == 1 => {
            let (rest, divisor) =
                (value.clone() - Expr::term(monomial.clone(), sign), i128::from(*divisor));
            Some(rest * divisor + dividend.clone() * sign + if sign < 0 { divisor - 1 } else { 0 })
        }
        _ => None,
    });
    let linear = division.unwrap_or_else(|| value.clone());
    let factor = linear.slope(&atom)?.as_constant().filter(|&factor| factor != 0)?;
    let bound = (linear - Expr::from(variable) * factor).floor(factor.abs() as i64);
    Some(match factor {
        1.. => Interval { first: range.first.greater(-bound), ..range },
        _ => Interval { last: range.last.lesser(bound), ..range },
    })
}
