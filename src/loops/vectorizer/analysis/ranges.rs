//! The range of a form over all iterations.
//!
//! Variables are eliminated from the last to the first, each by one of its own bounds. So the bounds of
//! a triangle are exact.

use itertools::Itertools;

use super::forms::{Forms, ITERATION, Reading, Variable, is_invariant, low_half, wrapped};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::ir::expr::{Atom, Expr, Interval, VariableId};
use crate::loops::limits;

/// Eliminations for one end of one range. Each minimum or choice doubles the rest.
const EFFORT: usize = 200;

/// Choices and additions between a phi and its next value.
const DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Least,
    Greatest,
}

struct Search<'s> {
    effort: usize,
    /// Those variables stay.
    is_known: &'s dyn Fn(Variable) -> bool,
}

impl End {
    fn pick(self, a: Expr, b: Expr) -> Expr {
        if self == Self::Least { a.lesser(b) } else { a.greater(b) }
    }

    fn flipped_if(self, flips: bool) -> Self {
        if (self == Self::Least) == flips { Self::Greatest } else { Self::Least }
    }
}

impl Forms<'_> {
    pub fn range(&mut self, form: &Expr) -> Option<Interval> {
        Some(Interval {
            first: self.bound(form, End::Least)?,
            last: self.bound(form, End::Greatest)?,
        })
    }

    pub fn bound(&mut self, form: &Expr, end: End) -> Option<Expr> {
        self.eliminate(form, end, &mut Search { effort: EFFORT, is_known: &|_| false })
    }

    /// In terms of some variables too.
    pub fn range_given(
        &mut self,
        form: &Expr,
        is_known: &dyn Fn(Variable) -> bool,
    ) -> Option<Interval> {
        let mut bound = |end| self.eliminate(form, end, &mut Search { effort: EFFORT, is_known });
        Some(Interval { first: bound(End::Least)?, last: bound(End::Greatest)? })
    }

    /// Assumes that a form is never below a number, if that can be checked.
    pub fn assume_at_least(&mut self, form: &Expr, least: i128) -> bool {
        self.bound(form, End::Least).is_some_and(|bound| self.assume(bound.at_least(least)))
    }

    /// Assumes that a form is in the range of a type, if that is likely and can be checked.
    pub(super) fn fits(&mut self, form: &Expr, bits: u32, reading: Reading) -> bool {
        if bits < 32 || is_invariant(form) {
            return false;
        }
        let is_counted =
            |(counter, _): &&mut (VariableId, _)| form.mentions(&Atom::Variable(*counter));
        if let Some((_, waiting)) = self.unbounded.iter_mut().find(is_counted) {
            waiting.push((form.clone(), bits, reading));
            return true;
        }
        let Some(Interval { first, last }) = self.range(form) else { return false };
        let (count, is_signed) = (1_i128 << bits.min(63), reading != Reading::Unsigned);
        let least = if is_signed { -count / 2 } else { 0 };
        // A hash wraps on purpose.
        let is_small = |end: &Expr| end.terms().all(|(_, factor)| factor.abs() < 1 << 24);
        let is_likely = |end: &Expr| {
            is_small(end) && !end.any(&|atom| !atom.operands().into_iter().all(is_small))
        };
        is_likely(&first)
            && is_likely(&last)
            && self.assume(first.at_least(least))
            && self.assume(last.below(least + count))
    }

    /// Whether a factor is positive or negative, as far as its coefficients suggest. It is then assumed
    /// to be so, or zero.
    pub fn is_positive(&mut self, factor: &Expr) -> Option<bool> {
        if let Some(constant) = factor.as_constant() {
            return Some(constant >= 0);
        }
        let signs =
            factor.terms().filter(|(monomial, _)| !monomial.is_empty()).map(|(_, own)| own > 0);
        let is_positive = itertools::Itertools::all_equal_value(&mut { signs }).ok()?;
        let magnitude = factor.clone() * if is_positive { 1 } else { -1 };
        self.assume_at_least(&magnitude, 0).then_some(is_positive)
    }

    fn eliminate(&mut self, form: &Expr, end: End, search: &mut Search) -> Option<Expr> {
        search.effort = search.effort.checked_sub(1)?;
        let is_open = |atom: &Atom| matches!(atom, Atom::Variable(id) if !(search.is_known)(self.variables[id.0]));
        let atoms =
            form.terms().flat_map(|(monomial, _)| monomial).filter(|atom| atom.any(&is_open));
        let Some(atom) = atoms.max_by_key(|atom| self.rank(atom)) else {
            return Some(form.clone());
        };
        let slope = form.slope(atom)?;
        let with = |value: &Expr| form.replace(&|other| (other == atom).then(|| value.clone()));
        let Some(rises) = self.is_positive(&slope) else {
            let Interval { first, last } = self.range(&atom.clone().into())?;
            let a = self.eliminate(&with(&first), end, search)?;
            return Some(end.pick(a, self.eliminate(&with(&last), end, search)?));
        };
        let own = end.flipped_if(!rises);
        match atom {
            Atom::Variable(id) => {
                let bound = self.own_range(*id)[own as usize].clone()?;
                self.eliminate(&with(&bound), end, search)
            }
            Atom::Min(a, b) | Atom::Max(a, b) => {
                let [a, b] = [a, b].map(|each| self.eliminate(&with(each), end, search));
                match (a, b, matches!(atom, Atom::Max(..)) == (own == End::Greatest)) {
                    (a, b, true) => Some(end.pick(a?, b?)),
                    (Some(a), Some(b), false) => Some(end.flipped_if(true).pick(a, b)),
                    (a, b, false) => a.or(b),
                }
            }
            Atom::Floor(dividend, divisor) => {
                let slack = if own == End::Least { i128::from(divisor - 1) } else { 0 };
                let next = match slope.divided((*divisor).into()) {
                    Some(share) => with(&0.into()) + share * (dividend.clone() - slack),
                    None => with(&self.eliminate(dividend, own, search)?.floor(*divisor)),
                };
                self.eliminate(&next, end, search)
            }
            _ => None,
        }
    }

    /// The bounds of a variable have only variables of a lower rank.
    fn rank(&self, atom: &Atom) -> (usize, usize) {
        let Atom::Variable(id) = atom else { return (Expr::from(atom.clone()).size(), 0) };
        let position = match self.variables[id.0] {
            Variable::Iteration => 0,
            Variable::Counter(header) => {
                2 * self.flow.blocks[header]
                    .instructions()
                    .next()
                    .map_or(0, |first| self.order[&first])
            }
            Variable::Value(value, _) => {
                2 * value.as_instruction().map_or(0, |each| self.order[&each]) + 1
            }
        };
        (0, position)
    }

    pub(super) fn own_range(&mut self, id: VariableId) -> [Option<Expr>; 2] {
        if let Some(known) = self.ranges.get(&id) {
            return known.clone();
        }
        self.ranges.insert(id, [None, None]);
        let range = match self.variables[id.0] {
            Variable::Iteration => [None, None],
            Variable::Counter(header) => [Some(0.into()), self.last_count(id, header)],
            Variable::Value(value, reading) => {
                self.value_range(value, reading).map_or([None, None], |ends| ends.map(Some))
            }
        };
        self.ranges.insert(id, range.clone());
        range
    }

    /// The range of a load's type is no use: a table may well be shorter.
    fn value_range(&mut self, value: Value, reading: Reading) -> Option<[Expr; 2]> {
        if value.ty().integer_bits() == Some(1) {
            return Some(
                if reading == Reading::Unsigned { [0, 1] } else { [-1, 0] }.map(Expr::from),
            );
        }
        let signed = match self.iteration.phi_number(value) {
            Some(number) => self.drift(value, number)?,
            None => self.signed_range(value.as_instruction()?)?,
        };
        (reading != Reading::Unsigned || self.assume_at_least(&signed[0], 0)).then_some(signed)
    }

    fn signed_range(&mut self, operation: Instruction) -> Option<[Expr; 2]> {
        use Opcode::*;
        if let Some(choice) = low_half(operation).and_then(Value::as_instruction) {
            let arms = choice.operands().into_iter().skip(1).filter(|_| choice.opcode() == Select);
            let arms =
                Vec::from_iter(arms.map(|each| wrapped(self.number(each, Reading::Signed), 32)));
            let fits = arms
                .iter()
                .all(|arm| arm.as_constant().is_some() || self.fits(arm, 32, Reading::Signed));
            return hull(arms).filter(|_| fits);
        }
        let operands = operation.operands();
        let is_number = |each: &Value| {
            each.ty().address_space().or(each.ty().integer_bits()).is_some_and(|bits| bits <= 64)
        };
        let mut forms = |from: usize| -> Option<Vec<Expr>> {
            operands[from..]
                .iter()
                .map(|each| is_number(each).then(|| self.number(*each, Reading::Signed)))
                .collect()
        };
        let calls = |name| operation.calls_intrinsic(name);
        match operation.opcode() {
            Select => hull(forms(1)?),
            Phi if operands.iter().unique().count() <= 4 => {
                let all = forms(0).map(|all| all.into_iter().unique().collect());
                let is_header = self.flow.is_header(self.flow.position(operation.block()));
                hull(all.filter(|_| !is_header)?)
            }
            Call if calls("llvm.smin") => hull(forms(0)?).map(|[least, _]| [least.clone(), least]),
            Call if calls("llvm.smax") => hull(forms(0)?).map(|[_, most]| [most.clone(), most]),
            opcode if opcode == And || calls("llvm.umin") => {
                let most = forms(0)?.into_iter().rfind(is_invariant)?;
                (most.constant_term() <= limits::LOOKUP_TABLE).then_some(())?;
                self.assume_at_least(&most, 0).then(|| [0.into(), most])
            }
            opcode @ (URem | SRem) => {
                let [dividend, divisor] = <[Expr; 2]>::try_from(forms(0)?).ok()?;
                let most = Some(divisor - 1)
                    .filter(|most| is_invariant(most) && self.assume_at_least(most, 0))?;
                let is_natural = opcode == URem || self.assume_at_least(&dividend, 0);
                Some([if is_natural { 0.into() } else { -most.clone() }, most])
            }
            opcode @ (UDiv | SDiv | LShr | AShr) => {
                let by = operands[1].as_integer().filter(|by| (1..1 << 31).contains(by))?;
                let divisor =
                    if matches!(opcode, LShr | AShr) { 1_i64.checked_shl(by as u32)? } else { by };
                let dividend = forms(0)?.remove(0);
                let is_floor =
                    divisor > 0 && (opcode == AShr || self.assume_at_least(&dividend, 0));
                is_floor.then(|| [0, 1].map(|_| dividend.clone().floor(divisor)))
            }
            _ => None,
        }
    }

    /// For a phi of the loop that gains a bounded amount in each iteration, as a count of matches does.
    fn drift(&mut self, phi: Value, number: usize) -> Option<[Expr; 2]> {
        let bits = phi.ty().integer_bits().unwrap_or(64);
        let gains = self.gains(self.outputs.next[number], phi, DEPTH).filter(|_| bits <= 64)?;
        let initial = self.number(self.outputs.initial[number], Reading::Signed);
        let ends = gains.map(|gain| initial.clone() + Expr::from(ITERATION) * gain);
        let mut fits =
            |end: &Expr| bits == 64 || is_invariant(end) || self.fits(end, bits, Reading::Signed);
        (fits(&ends[0]) && fits(&ends[1])).then_some(ends)
    }

    /// The least and the most that a value may be above a phi.
    pub(super) fn gains(&mut self, value: Value, phi: Value, depth: usize) -> Option<[i128; 2]> {
        if value == phi {
            return Some([0, 0]);
        }
        let (operation, depth) = (value.as_instruction()?, depth.checked_sub(1)?);
        let operands = operation.operands();
        let mut plus = |sum: Value, term: fn(&mut Self, Value, Value) -> Expr, other: Value| {
            let (before, term) = (self.gains(sum, phi, depth)?, term(self, sum, other));
            let range = self.range(&term)?;
            Some([before[0] + range.first.as_constant()?, before[1] + range.last.as_constant()?])
        };
        let term = |forms: &mut Self, _, term| forms.number(term, Reading::Signed);
        match operation.opcode() {
            Opcode::Add => plus(operands[0], term, operands[1])
                .or_else(|| plus(operands[1], term, operands[0])),
            Opcode::GetElementPtr => {
                let distance = |forms: &mut Self, from, to| {
                    forms.number(to, Reading::Signed) - forms.number(from, Reading::Signed)
                };
                plus(operands[0], distance, value)
            }
            opcode @ (Opcode::Select | Opcode::Phi) if operands.len() <= 3 => {
                let arms = operands[usize::from(opcode == Opcode::Select)..].iter();
                let all: Vec<[i128; 2]> =
                    arms.map(|&arm| self.gains(arm, phi, depth)).collect::<Option<_>>()?;
                all.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            }
            _ => None,
        }
    }
}

fn hull(all: Vec<Expr>) -> Option<[Expr; 2]> {
    Some([all.iter().cloned().reduce(Expr::lesser)?, all.into_iter().reduce(Expr::greater)?])
}
