//! Serial phases that only add terms which are mostly neutral. The lanes with such a term can be skipped.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::sums::{adds_to, neutral};
use crate::llvm::{Instruction, Opcode, Value};

/// The phi or the selection that makes an operand of an addition neutral at times.
pub fn term_choice(addition: Instruction, operand: usize) -> Option<Instruction> {
    addition.operand(operand).as_instruction().filter(|each| {
        matches!(each.opcode(), Opcode::Phi | Opcode::Select)
            && each.operands().contains(&neutral(addition, operand))
    })
}

impl Plan<'_> {
    /// The terms of a phase's additions, each with its neutral value. `None` if the phase does anything else,
    /// if a term is never neutral, or if a running sum is used.
    pub fn conditional_terms(
        &self,
        phase: usize,
        phis: impl Iterator<Item = Value>,
    ) -> Option<Vec<(Value, Value)>> {
        // Each with the phi that it comes from.
        let (mut sums, mut terms) = (FxHashMap::from_iter(phis.map(|phi| (phi, phi))), Vec::new());
        let all = (0..self.flow.blocks.len()).flat_map(|at| self.instructions(at));
        for each in all.filter(|each| self.phases.of(each.value()) == phase) {
            let operands = each.operands();
            let place =
                operands.iter().positions(|own| sums.contains_key(own)).exactly_one().ok()?;
            adds_to(each, place).then_some(())?;
            for (at, term) in operands.into_iter().enumerate().filter(|&(at, _)| at != place) {
                term_choice(each, at)?;
                terms.push((term, neutral(each, at)));
            }
            sums.insert(each.value(), sums[&each.operand(place)]);
        }
        let is_inside =
            |user: &Instruction| *user == self.outputs.call || sums.contains_key(&user.value());
        let phis = self.iteration.phis();
        let is_own = |(sum, origin): (&Value, &Value)| {
            let handed_on = self.outputs.next.iter().zip(&phis).filter(|(next, _)| *next == sum);
            handed_on.clone().all(|(_, phi)| phi == origin)
                && (handed_on.count() > 0 || !self.outputs.results.contains(sum))
                && sum.users().iter().all(is_inside)
        };
        (self.forwarded.is_empty() && sums.iter().all(is_own)).then_some(terms)
    }
}
