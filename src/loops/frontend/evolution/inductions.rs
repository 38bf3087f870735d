//! Induction variables, and the counter of each loop.
//!
//! A counter always rises by one. Where the loop has an induction variable with a step of ±1, the
//! counter is that variable or its negation, so that `for (j = i; ...)` does not skew the subscripts.

use super::addresses::BadAddress;
use super::{Address, Evolution, Given, Integer, agreed, sole_incoming};
use crate::llvm::{Block, Instruction, Loop, Opcode, Value};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::limits;

/// A phi that starts at one value and gains the same invariant amount in each iteration.
struct Induction {
    of: Loop,
    start: Value,
    next: Value,
    step: Given<Expr>,
    never_wraps: bool,
}

impl Evolution<'_> {
    /// The counter's value in the first iteration.
    pub fn first_counter(&self, of: Loop) -> Expr {
        if let Some(known) = self.first_counters.borrow().get(&of) {
            return known.clone();
        }
        let is_compared =
            |value: Value| value.users().iter().any(|user| user.opcode() == Opcode::ICmp);
        let candidate = |phi: Instruction, must_be_tested: bool| {
            let induction = self.induction(phi, false)?;
            let step = induction.step.value.as_constant().filter(|step| step.abs() == 1)?;
            let start = self.start_of(&induction)?.expr.value;
            let is_tested = is_compared(phi.value()) || is_compared(induction.next);
            ((is_tested || !must_be_tested) && start.is_affine()).then(|| start * step)
        };
        // flang tests a counter of its own, which falls to zero and serves nothing else.
        let only_counts = |phi: &Instruction| {
            phi.value().users().len() <= 2
                && self.induction(*phi, false).is_some_and(|induction| {
                    is_compared(phi.value()) && induction.next.users().len() == 1
                })
        };
        let (counts, others): (Vec<_>, Vec<_>) = of.header().phis().partition(only_counts);
        let first = others
            .iter()
            .find_map(|&phi| candidate(phi, counts.is_empty()))
            .or_else(|| counts.iter().find_map(|&phi| candidate(phi, true)))
            .unwrap_or_default();
        // Tiles start at zero, so Fortran's first one would always be partial.
        let first =
            if counts.is_empty() || first.as_constant() != Some(1) { first } else { 0.into() };
        self.first_counters.borrow_mut().insert(of, first.clone());
        first
    }

    pub(super) fn integer_induction(&self, phi: Instruction, bits: u32) -> Option<Integer> {
        let induction = self.induction(phi, true)?;
        let start = self.start_of(&induction)?;
        let is_exact = start.is_exact && induction.never_wraps;
        Some(Integer { expr: self.advance(start.expr, induction), bits, is_exact })
    }

    pub(super) fn pointer_induction(&self, phi: Instruction) -> Result<Address, BadAddress> {
        let induction = self.induction(phi, true).ok_or(BadAddress::Base)?;
        let start = self.address(induction.start, phi.block())?;
        let is_in_bounds = start.is_in_bounds && induction.never_wraps;
        Ok(Address { offset: self.advance(start.offset, induction), is_in_bounds, ..start })
    }

    /// A flag that flips after its loop's first iteration. LLVM makes one of the counter of a loop of one trip.
    pub(super) fn first_iteration_flag(
        &self,
        phi: Instruction,
        user: Block,
    ) -> Option<Given<Condition>> {
        let of = self.forest.headed_by(self.invariants.definition(phi.value())?.block())?;
        let is_set = |from_inside| Some(self.incoming(phi, of, from_inside)?.as_integer()? != 0);
        let starts_set = is_set(false).filter(|&first| is_set(true) == Some(!first))?;
        let iterations = self.seen_from(phi.value(), Given::plainly(self.iterations(of)), user)?;
        Some(iterations.map(|count| if starts_set { count.below(1) } else { count.at_least(1) }))
    }

    /// The one value that a header's phi gets from inside its loop, or from outside.
    pub(super) fn incoming(&self, phi: Instruction, of: Loop, from_inside: bool) -> Option<Value> {
        let edges = phi
            .incoming()
            .into_iter()
            .filter(|&(_, from)| self.forest.contains(of, from) == from_inside);
        agreed(edges.map(|(value, _)| value))
    }

    fn start_of(&self, induction: &Induction) -> Option<Integer> {
        self.integer(induction.start, induction.of.header())
    }

    fn advance(&self, start: Given<Expr>, induction: Induction) -> Given<Expr> {
        let iterations = self.iterations(induction.of);
        start.zip(induction.step, |start, step| start + step * iterations)
    }

    /// Those before the one at hand.
    fn iterations(&self, of: Loop) -> Expr {
        Expr::counter(self.common_depth(of.header(), of.header()) - 1) - self.first_counter(of)
    }

    /// `through_loops` lets inner loops add to the step. That needs their counters, and so this one's.
    fn induction(&self, phi: Instruction, through_loops: bool) -> Option<Induction> {
        let of = self.forest.headed_by(phi.block())?;
        let (start, next) = (self.incoming(phi, of, false)?, self.incoming(phi, of, true)?);
        let mut induction =
            Induction { of, start, next, step: Given::plainly(0.into()), never_wraps: true };
        if self.closed_range(of).is_some_and(|range| range.counter == phi) {
            let step = Given::plainly(1.into());
            return Some(Induction { step, never_wraps: false, ..induction });
        }
        let mut current = next;
        for _ in 0..limits::EXPRESSION_DEPTH {
            if current == phi.value() {
                return (next != current).then_some(induction);
            }
            let definition = self.invariants.definition(current)?;
            let (before, amount, never_wraps) = match definition.opcode() {
                Opcode::Phi if let Some(only) = sole_incoming(definition) => {
                    (only, Given::plainly(0.into()), true)
                }
                Opcode::Phi if through_loops => self.total_increment(definition, of)?,
                _ => self.increment(definition)?,
            };
            induction.step = induction.step.zip(amount, |a, b| a + b);
            induction.never_wraps &= never_wraps;
            current = before;
        }
        None
    }

    /// The same for an induction variable of a loop inside `outer`, from its start to its last value.
    fn total_increment(&self, phi: Instruction, outer: Loop) -> Option<(Value, Given<Expr>, bool)> {
        let inner = self
            .forest
            .headed_by(phi.block())
            .filter(|&inner| self.forest.parent(inner) == Some(outer))?;
        let Induction { start, step, never_wraps, .. } =
            self.deeper(|| self.induction(phi, true))??;
        let iterations = self.last_counter(inner)? - self.first_counter(inner);
        (iterations.depth() == 0).then(|| (start, step.map(|step| step * iterations), never_wraps))
    }

    /// Splits `value + invariant`, and says whether that is exact.
    fn increment(&self, instruction: Instruction) -> Option<(Value, Given<Expr>, bool)> {
        let is_invariant = |value: &Value| self.invariants.is_invariant(*value);
        let operands = instruction.operands();
        if instruction.opcode() == Opcode::GetElementPtr {
            return operands[1..]
                .iter()
                .all(is_invariant)
                .then(|| self.pointer_step(instruction.value()).ok())?;
        }
        let is_sum = instruction.opcode() == Opcode::Add || instruction.is_disjoint_or();
        let (before, amount, sign) = match operands[..] {
            [a, b] if is_sum && is_invariant(&a) => (b, a, 1),
            [a, b] if is_sum && is_invariant(&b) => (a, b, 1),
            [a, b] if instruction.opcode() == Opcode::Sub && is_invariant(&b) => (a, b, -1),
            _ => return None,
        };
        let amount = self.integer(amount, instruction.block())?;
        let never_wraps = amount.is_exact && instruction.has_no_signed_wrap();
        Some((before, amount.expr.map(|amount| amount * sign), never_wraps))
    }
}
