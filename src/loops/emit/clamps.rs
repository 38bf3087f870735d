//! Loads a vector through a subscript that is clamped along the lanes, with one load for each arm.
//!
//! ```text
//! a[max(x + lane, 0)]    becomes    x + lane >= 0 ? a[x + lane] : a[0]
//! ```

use super::frame::{Element, Frame, Mask, Position};
use crate::llvm::Value;
use crate::loops::ir::code::{Address, Filler};
use crate::loops::ir::expr::{Atom, Condition, Expr, VariableId};

/// The choices that may nest in one subscript: one for each end.
const DEPTH: u32 = 2;

/// Fewer lanes load as fast one by one.
const LEAST_LANES: u32 = 8;

impl Frame<'_> {
    /// `None` unless each arm is one element, or consecutive ones that the target loads under a mask.
    pub fn load_clamped(&self, element: &Element, at: &Position) -> Option<Value> {
        let (builder, (along, lanes)) = (self.builder(), at.lanes?);
        let size = builder.module.size_of(element.ty);
        let has_masks = self.masked_bytes.is_some_and(|least| size >= least);
        if !has_masks || lanes < LEAST_LANES || !is_simple(element.address, along, size, DEPTH) {
            return None;
        }
        let (test, arms) = split(element.address, along)?;
        let own = element.mask.map_or(true.into(), |mask| mask.touched.clone());
        let [yes, no] =
            [(&arms[0], test.clone()), (&arms[1], test.negated())].map(|(address, test)| {
                let touched = &Condition::all(own.parts().iter().cloned().chain([test]));
                let filler = element.mask.map_or(Filler::Zero, |mask| mask.filler);
                self.load(
                    &Element { address, mask: Some(Mask { touched, filler }), ..*element },
                    at,
                )
            });
        Some(builder.select(self.mask(&test, Some(lanes), at), yes, no))
    }
}

fn is_simple(address: &Address, along: VariableId, size: i64, depth: u32) -> bool {
    !address.moves_with(along)
        || address.slope(along) == Some(size.into())
        || depth > 0
            && split(address, along).is_some_and(|(_, arms)| {
                arms.iter().all(|arm| is_simple(arm, along, size, depth - 1))
            })
}

/// A test that is linear along the lanes, and the address where it holds and where it does not.
fn split(address: &Address, along: VariableId) -> Option<(Condition, [Address; 2])> {
    let (atom, test, arms) = choice(address.offset()?, &Atom::Variable(along))?;
    let with =
        |arm: &Expr| address.map(|expr| expr.replace(&|own| (own == atom).then(|| arm.clone())));
    Some((test, arms.map(with)))
}

fn choice<'e>(expr: &'e Expr, lane: &Atom) -> Option<(&'e Atom, Condition, [&'e Expr; 2])> {
    expr.terms().flat_map(|(monomial, _)| monomial).find_map(|atom| {
        let (test, a, b) = match atom {
            Atom::Min(a, b) => (a.clone().at_most(b.clone()), a, b),
            Atom::Max(a, b) => (a.clone().at_least(b.clone()), a, b),
            Atom::Select(test, a, b) => (Condition::clone(test), a, b),
            _ => return None,
        };
        let is_linear = matches!(&test, Condition::NonNegative(operand)
            if operand.slope(lane).and_then(|slope| slope.as_constant()).is_some_and(|by| by != 0));
        match is_linear {
            true => Some((atom, test, [a, b])),
            false => atom.operands().into_iter().find_map(|operand| choice(operand, lane)),
        }
    })
}
