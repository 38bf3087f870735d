//! Loops over a closed range whose counter stops at the end, as Rust's `..=` makes them.
//!
//! ```text
//! for (i = a, done = false; !done && i <= n; done = i >= n, i += !done)
//! ```
//!
//! The flag matters only where `n + 1` would wrap. So the model reads `for (i = a; i <= n; i++)`, with
//! the usual obligation that the counter does not wrap.

use super::Evolution;
use crate::llvm::{Instruction, Loop, Opcode, Predicate, Value};

pub struct ClosedRange {
    pub flag: Value,
    pub counter: Instruction,
}

/// `counter < end + offset`
#[derive(Clone, Copy, PartialEq)]
struct Below {
    is_signed: bool,
    end: Option<Value>,
    offset: i128,
}

impl Evolution<'_> {
    pub(super) fn closed_range(&self, of: Loop) -> Option<ClosedRange> {
        let header = of.header();
        let flag = header.terminator().branch_condition()?.as_instruction()?;
        let [exit, body] = header.successors()[..] else { return None };
        if flag.opcode() != Opcode::Phi || flag.block() != header || flag.value().users().len() > 1
        {
            return None;
        }
        let leaves_if = body.successors().iter().position(|&to| to == exit)? == 0;
        let is_alike = |phi: Instruction| phi.incoming_from(header) == phi.incoming_from(body);
        let is_plain = !self.forest.contains(of, exit)
            && self.incoming(flag, of, false)?.as_integer() == Some(0)
            && body.predecessors() == [header]
            && body.instructions().all(|each| each == body.terminator() || each.is_speculatable())
            && exit.phis().all(is_alike);
        let counts = |&counter: &Instruction| {
            let advances = below(counter, self.incoming(flag, of, true)?, false)?;
            let goes_on = below(counter, body.terminator().branch_condition()?, !leaves_if)?;
            let is_inside = |user: &Instruction| {
                self.forest.contains(of, user.block()) && user.block() != header
            };
            let counts = goes_on == Below { offset: advances.offset + 1, ..advances }
                && advances.end.is_none_or(|end| {
                    end.as_instruction().is_none_or(|own| !self.forest.contains(of, own.block()))
                })
                && grows_while(counter, self.incoming(counter, of, true)?) == Some(advances)
                && counter.value().users().iter().all(is_inside);
            counts.then_some(ClosedRange { flag: flag.value(), counter })
        };
        header.phis().filter(|_| is_plain).find_map(|phi| counts(&phi))
    }

    pub(super) fn is_exhaustion_flag(&self, value: Value) -> bool {
        let phi = value.as_instruction().filter(|own| self.invariants.contains(own.block()));
        let range = phi.and_then(|own| self.closed_range(self.forest.headed_by(own.block())?));
        range.is_some_and(|range| range.flag == value)
    }
}

/// The test under which `next` is one more than the counter, if it equals the counter otherwise.
fn grows_while(counter: Instruction, next: Value) -> Option<Below> {
    let next = next.as_instruction().filter(|own| own.opcode() == Opcode::Add)?;
    let step = next.operands().into_iter().find(|&own| own != counter.value())?.as_instruction()?;
    (step.opcode() == Opcode::ZExt && next.operands().contains(&counter.value())).then_some(())?;
    below(counter, step.operand(0), true)
}

/// What an outcome of a test says of the counter.
fn below(counter: Instruction, test: Value, outcome: bool) -> Option<Below> {
    let test = test.as_instruction()?;
    if test.opcode() == Opcode::Xor && test.operand(1).as_integer() == Some(-1) {
        return below(counter, test.operand(0), !outcome);
    }
    let (a, Predicate::Less { signed: is_signed, or_equal }, b) = test.comparison()? else {
        return None;
    };
    let (low, high, offset) = if outcome { (a, b, or_equal) } else { (b, a, !or_equal) };
    let constant = high.as_integer().filter(|&own| is_signed || own >= 0);
    (low == counter.value()).then(|| Below {
        is_signed,
        end: constant.is_none().then_some(high),
        offset: i128::from(offset) + i128::from(constant.unwrap_or(0)),
    })
}
