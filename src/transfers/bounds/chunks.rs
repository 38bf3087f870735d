//! Bounds the addresses in a worksharing loop, of which each thread runs some chunks.
//!
//! Taken alone, either bound of a chunk may be any iteration of the whole loop, so a chunk would
//! seem as long as the loop wherever it starts. But an address that is linear in the chunk's first
//! iteration and in its length has its extremes at a corner: a chunk that is the whole loop, or a
//! chunk of one iteration. So the hull of those two cases covers all threads.

use super::{FormulaBuilder, IntervalOp, NodeId};
use crate::llvm::{Evolution, EvolutionKind, Instruction, Opcode, Value};
use crate::transfers::host::{ChunkBound, ContextValue, assigns_chunk, chunk_bound};

impl FormulaBuilder<'_> {
    fn bound(&self, value: Value) -> Option<ChunkBound> {
        let load = value.as_instruction()?;
        chunk_bound(self.host.around(load), load)
    }

    /// The interval of a bound of any thread's chunk.
    pub(super) fn any_chunk(&mut self, value: &ContextValue) -> Option<NodeId> {
        let ChunkBound { whole, .. } =
            self.bound(value.value).filter(|_| !value.calls.is_empty())?;
        let (first, last) =
            (self.interval(&value.sibling(whole[0]))?, self.interval(&value.sibling(whole[1]))?);
        Some(self.operation(IntervalOp::Either, first, last))
    }

    /// Whether formulas use the first, and the last, iteration of a chunk.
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

    /// Whether a condition asks if the thread has any chunk.
    pub(super) fn tests_for_chunk(&self, condition: Value) -> bool {
        let test = condition.as_instruction().filter(|test| test.opcode() == Opcode::ICmp);
        test.filter(|test| test.operand(0).ty().integer_bits().is_some()).is_some_and(|test| {
            let sides =
                test.operands().into_iter().map(|side| self.host.around(test).evolution(side));
            test.operand(0).as_instruction().is_some_and(assigns_chunk)
                || self.bounds_in(sides.collect()) == [true; 2]
        })
    }

    /// The interval of a recurrence whose loop runs over a chunk, with this backedge-taken count.
    pub(super) fn over_all_chunks(
        &mut self,
        [start, step]: [Evolution; 2],
        backedge_count: Evolution,
        calls: &[Instruction],
    ) -> Option<NodeId> {
        (!calls.is_empty() && self.bounds_in(vec![backedge_count]) == [true; 2]).then_some(())?;
        let backedge_count = (
            self.as_one_chunk(backedge_count, calls, true)?,
            self.host.analyses.parts(backedge_count).bits,
        );
        let iterations = self.up_to(backedge_count, false);
        let step = self.evolution(step, calls)?;
        let (first, moved) = (
            self.as_one_chunk(start, calls, false)?,
            self.operation(IntervalOp::Multiply, step, iterations),
        );
        let (whole, single) =
            (self.operation(IntervalOp::Add, first, moved), self.evolution(start, calls)?);
        Some(self.operation(IntervalOp::Either, whole, single))
    }

    /// The interval for a chunk that is the whole loop, as far as the expression is linear in the
    /// chunk's bounds. A backedge-taken count may also clamp or truncate them.
    fn as_one_chunk(
        &mut self,
        evolution: Evolution,
        calls: &[Instruction],
        is_count: bool,
    ) -> Option<NodeId> {
        let parts = self.host.analyses.parts(evolution);
        if let Some((leaf, bound)) = parts.leaf.and_then(|leaf| Some((leaf, self.bound(leaf)?))) {
            let leaf = ContextValue { value: leaf, calls: calls.to_vec() };
            return self.interval(&leaf.sibling(bound.whole[usize::from(bound.is_last)]));
        }
        let moving = parts
            .operands
            .iter()
            .filter(|&&operand| self.bounds_in(vec![operand]) != [false; 2])
            .count();
        let is_linear = match parts.kind {
            EvolutionKind::Sum
            | EvolutionKind::SameValue
            | EvolutionKind::SignExtend
            | EvolutionKind::ZeroExtend => moving > 0,
            EvolutionKind::Product => moving == 1,
            EvolutionKind::Truncate
            | EvolutionKind::SignedMin
            | EvolutionKind::SignedMax
            | EvolutionKind::UnsignedMin
            | EvolutionKind::UnsignedMax => is_count && moving > 0,
            _ => false,
        };
        if !is_linear || parts.bits > 64 {
            return self.evolution(evolution, calls);
        }
        let operands = parts.operands.iter().map(|&operand| {
            self.deeper(|builder| builder.as_one_chunk(operand, calls, is_count))?
        });
        let operands = operands.collect::<Option<Vec<NodeId>>>()?;
        self.combined(&parts, operands)
    }
}
