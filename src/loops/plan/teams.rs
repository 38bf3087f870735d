//! Lowers a loop that threads share.

use super::{Code, Team};
use crate::loops::expr::{Atom, Expr, Interval};
use crate::loops::model::Scop;
use crate::loops::rejection::Result;
use crate::loops::schedule::Share;

/// `body` runs the values from `Team::FIRST` to `Team::LAST`.
pub fn lower(scop: &Scop, share: &Share, range: Interval, step: i64, body: Code) -> Result<Code> {
    let (polyhedra, domain) = (&scop.polyhedra, &scop.statement(share.heaviest).domain);
    let mut instances = Expr::from(1);
    for &(dim, cap) in &share.lengths {
        let Interval { first, last } = polyhedra.range(&Expr::counter(dim), domain)?;
        let caps = cap.map(|cap| i128::from(cap).into());
        instances = instances * caps.into_iter().fold(last - first + 1, Expr::lesser);
    }
    let is_slanted = |bound: &Expr| {
        let has = |dim| bound.mentions(&Atom::Counter(dim));
        has(share.dim) && share.lengths.iter().any(|&(dim, _)| dim != share.dim && has(dim))
    };
    let is_uneven = polyhedra.inequalities(domain)?.is_none_or(|all| all.iter().any(is_slanted));
    let is_worth = if share.least == 0 { true.into() } else { instances.at_least(share.least) };
    Ok(Code::Threads(Team { range, step, is_uneven, is_worth }, Box::new(body)))
}
