//! Loops that a team shares.
//!
//! By itself, a bound of one thread's share may be any iteration of the whole loop. That makes a
//! share seem as long as the loop, wherever it starts. But an address that is linear in the first
//! iteration and in the repeats is extreme at a corner: a share that is the whole loop, or one of a
//! single iteration. So the hull of those two covers all threads.

use super::{Builder, NodeId, Operator};
use crate::llvm::{Evolution, EvolutionKind as Kind, Instruction, Opcode, Value};
use crate::transfers::host::{Framed, ShareBound, share_bound, shares_work};

impl Builder<'_> {
    fn bound(&self, value: Value) -> Option<ShareBound> {
        let load = value.as_instruction()?;
        share_bound(self.host.around(load), load)
    }

    /// The span of a bound of any thread's share.
    pub(super) fn any_share(&mut self, value: &Framed) -> Option<NodeId> {
        let ShareBound { whole, .. } =
            self.bound(value.value).filter(|_| !value.calls.is_empty())?;
        let (first, last) =
            (self.span(&value.beside(whole[0]))?, self.span(&value.beside(whole[1]))?);
        Some(self.operation(Operator::Either, first, last))
    }

    /// Whether formulas use the first, and the last, iteration of a share.
    fn bounds_in(&self, mut pending: Vec<Evolution>) -> [bool; 2] {
        let mut found = [false; 2];
        while let Some(evolution) = pending.pop().filter(|_| self.host.afford(1)) {
            let parts = self.host.analyses.parts(evolution);
            parts
                .leaf
                .and_then(|leaf| self.bound(leaf))
                .inspect(|bound| found[usize::from(bound.is_last)] = true);
            pending.extend(parts.operands);
        }
        found
    }

    /// Whether a condition asks if the thread has any share.
    pub(super) fn tests_share(&self, condition: Value) -> bool {
        let test = condition.as_instruction().filter(|test| test.opcode() == Opcode::ICmp);
        test.filter(|test| test.operand(0).ty().integer_bits().is_some()).is_some_and(|test| {
            let sides =
                test.operands().into_iter().map(|side| self.host.around(test).evolution(side));
            test.operand(0).as_instruction().is_some_and(shares_work)
                || self.bounds_in(sides.collect()) == [true; 2]
        })
    }

    /// The span of a recurrence, if its loop runs over a share and repeats so often.
    pub(super) fn over_all_shares(
        &mut self,
        [start, step]: [Evolution; 2],
        repeats: Evolution,
        calls: &[Instruction],
    ) -> Option<NodeId> {
        (!calls.is_empty() && self.bounds_in(vec![repeats]) == [true; 2]).then_some(())?;
        let repeats =
            (self.as_one_share(repeats, calls, true)?, self.host.analyses.parts(repeats).bits);
        let iterations = self.up_to(repeats, false);
        let step = self.evolution(step, calls)?;
        let (first, moved) = (
            self.as_one_share(start, calls, false)?,
            self.operation(Operator::Multiply, step, iterations),
        );
        let (whole, single) =
            (self.operation(Operator::Add, first, moved), self.evolution(start, calls)?);
        Some(self.operation(Operator::Either, whole, single))
    }

    /// The span for a thread whose share is the whole loop, as far as the formula is linear in the
    /// bounds. A count also clips them, and may be narrower than they are.
    fn as_one_share(
        &mut self,
        evolution: Evolution,
        calls: &[Instruction],
        is_count: bool,
    ) -> Option<NodeId> {
        let parts = self.host.analyses.parts(evolution);
        if let Some((leaf, bound)) = parts.leaf.and_then(|leaf| Some((leaf, self.bound(leaf)?))) {
            let leaf = Framed { value: leaf, calls: calls.to_vec() };
            return self.span(&leaf.beside(bound.whole[usize::from(bound.is_last)]));
        }
        let moving = parts
            .operands
            .iter()
            .filter(|&&operand| self.bounds_in(vec![operand]) != [false; 2])
            .count();
        let is_linear = match parts.kind {
            Kind::Sum | Kind::SameValue | Kind::SignExtend | Kind::ZeroExtend => moving > 0,
            Kind::Product => moving == 1,
            Kind::Truncate
            | Kind::SignedMin
            | Kind::SignedMax
            | Kind::UnsignedMin
            | Kind::UnsignedMax => is_count && moving > 0,
            _ => false,
        };
        if !is_linear || parts.bits > 64 {
            return self.evolution(evolution, calls);
        }
        let operands = parts.operands.iter().map(|&operand| {
            self.deeper(|builder| builder.as_one_share(operand, calls, is_count))?
        });
        let operands = operands.collect::<Option<Vec<NodeId>>>()?;
        self.combined(&parts, operands)
    }
}
