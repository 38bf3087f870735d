//! Ranges of bytes that hold several accesses.

use indexmap::IndexMap;

use super::forms::Forms;
use crate::loops::ir::expr::{Expr, Interval};

/// Of addresses, each with a length, over all iterations.
pub fn of_ranges(forms: &mut Forms, addresses: Vec<(Expr, i64)>) -> Option<Interval> {
    let mut alike = IndexMap::<Expr, [i128; 2]>::new();
    for (address, bytes) in addresses {
        let first = address.constant_term();
        let last = first + i128::from(bytes - 1);
        let ends = alike.entry(address - first).or_insert([first, last]);
        *ends = [ends[0].min(first), ends[1].max(last)];
    }
    let mut ranges = Vec::new();
    for (address, ends) in alike {
        let Interval { first, last } = forms.range(&address)?;
        ranges.push(Interval { first: first + ends[0], last: last + ends[1] });
    }
    // What the ends have in common stays outside the minimum, where it can cancel.
    let mut end = |of: fn(&Interval) -> &Expr, pick: fn(Expr, Expr) -> Expr| {
        let origin = of(ranges.first()?);
        let further = |so_far, range| forms.name(pick(so_far, of(range).clone() - origin.clone()));
        Some(ranges.iter().fold(Expr::default(), further) + origin.clone())
    };
    Some(Interval {
        first: end(|range| &range.first, Expr::lesser)?,
        last: end(|range| &range.last, Expr::greater)?,
    })
}
