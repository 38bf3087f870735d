//! The values that the new loop computes, and whether it can.

use super::accesses::is_slot;
use super::plan::Plan;
use super::recurrences::Recurrence;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::obstacle::{Obstacle, Result};
use crate::loops::vectorizer::vector_forms::has_lanes;
use rustc_hash::FxHashSet;

impl Plan<'_> {
    pub(super) fn find_needed(&mut self) -> Result<()> {
        let (flow, outputs) = (self.flow, self.outputs);
        let stores =
            self.accesses.all.iter().filter(|each| each.is_write).map(|each| each.instruction);
        let mut pending =
            Vec::from_iter(stores.chain(self.errno_calls.iter().copied()).map(Instruction::value));
        pending.extend((0..flow.blocks.len()).filter_map(|at| flow.tested(at)));
        let carried = outputs
            .next
            .iter()
            .zip(&self.recurrences)
            .filter(|(_, kind)| !matches!(kind, Recurrence::Induction(_)));
        let is_listed = |total: &Value| self.sums().any(|(phi, _)| outputs.next[phi] == *total);
        let handed_on = carried.map(|(next, _)| next).chain(&outputs.results).copied();
        let handed_on = Vec::from_iter(handed_on.filter(|each| !is_listed(each)));
        pending.extend(self.additions().map(|(each, _)| each.value()));
        pending.extend(&handed_on);
        pending.extend(self.iteration.kept().into_iter().map(|(_, load)| load));
        let is_local = |value: &Value| {
            value.ty().address_space().is_some()
                && self.iteration.objects(outputs, *value).into_iter().any(is_slot)
        };
        if handed_on.iter().any(is_local) {
            return Err(Obstacle::EscapingLocal(outputs.call.place()));
        }
        let mut needed = FxHashSet::default();
        while let Some(value) = pending.pop() {
            let is_new = !value.is_constant() && needed.insert(value);
            let Some(each) =
                value.as_instruction().filter(|_| is_new && !self.iteration.is_invariant(value))
            else {
                continue;
            };
            let (inputs, ty) = (self.inputs(each), each.ty());
            let is_known = each.accessed().is_some()
                || each.opcode() == Opcode::Phi
                || each.is_pure()
                || self.errno_calls.contains(&each);
            if !is_known
                || !ty.is_void() && !has_lanes(ty)
                || inputs.iter().any(|input| !has_lanes(input.ty()))
            {
                return Err(Obstacle::unsupported(each));
            }
            let escapes = match each.opcode() {
                Opcode::Store => is_local(&each.operand(0)),
                Opcode::Load
                | Opcode::GetElementPtr
                | Opcode::Phi
                | Opcode::Select
                | Opcode::ICmp => false,
                // Their differences are right.
                Opcode::PtrToInt => false,
                _ => inputs.iter().any(is_local),
            };
            if escapes
                || each.opcode() == Opcode::IntToPtr
                    && self.privates.iter().any(|each| each.scratch.is_none())
            {
                return Err(Obstacle::EscapingLocal(each.place()));
            }
            pending.extend(inputs);
        }
        self.needed = needed;
        Ok(())
    }
}
