//! The writes that may come before a preload, and may change a value that it relies on.

use std::collections::BTreeSet;

use super::{Hazard, Planned, Planner, Preload, Result, Setback};
use crate::llvm::Instruction;
use crate::loops::frontend::obligation::Given;
use crate::loops::frontend::{Access, ByteSpan, common_depth};
use crate::loops::ir::expr::{Condition, Interval};

impl Planner<'_, '_> {
    pub(super) fn add_hazards(&self, preload: &mut Preload, progress: &mut Planned) -> Result<()> {
        let may_precede = |writer: Instruction| {
            let loops = &self.domains.of(writer).loops;
            let is_before = |member: &Instruction| {
                self.domains.positions[&writer] <= self.domains.positions[member]
                    || common_depth(loops, &self.domains.of(*member).loops) > 0
            };
            preload.members.iter().any(is_before) && !self.follows(&preload.members, writer)
        };
        let (mut seen, mut hazards, mut needs) =
            (BTreeSet::new(), Vec::new(), preload.needs.clone());
        while let Some(&index) = needs.difference(&seen).next() {
            seen.insert(index);
            let Preload { members, span, overwritten_by, .. } = &progress.done[index];
            let (mut writes, victim) = (self.overwrites(members), span.clone());
            writes.retain(|(writer, write)| {
                overwritten_by.contains(&write.value.array) && may_precede(*writer)
            });
            for (writer, write) in writes {
                // No one span covers the rows of a table.
                if self.memory.arrays[write.value.array.0].has_rows() {
                    return Err(Setback::Doubts(preload.members.clone()));
                }
                let hazard = self.hazard(writer, write, victim.clone().expect("a load"))?;
                let used = self.values(&hazard.runs.parameters() | &hazard.is_exact.parameters());
                needs.extend(
                    self.needs(self.inputs_of(&hazard.spans[0]).into_iter().chain(used), progress)?,
                );
                hazards.push(hazard);
            }
        }
        (preload.hazards, preload.needs) = (hazards, needs);
        Ok(())
    }

    fn hazard(
        &self,
        writer: Instruction,
        write: &Given<Access>,
        victim: ByteSpan,
    ) -> Result<Hazard> {
        let (array, domain) =
            (&self.memory.arrays[write.value.array.0], &self.domains.of(writer).domain);
        let Some(Interval { first, last }) = write.value.bytes(array.strides()) else {
            return Ok(Hazard {
                runs: true.into(),
                is_exact: true.into(),
                spans: [ByteSpan::errno(), victim],
            });
        };
        let range = |expr| self.polyhedra.range(expr, domain);
        let written = ByteSpan {
            base: array.base(),
            bytes: Interval { first: range(&first)?.first, last: range(&last)?.last },
        };
        let mut exact = Vec::new();
        for obligation in &write.obligations {
            let Interval { first, last } = range(&obligation.expr)?;
            exact.push(obligation.holds_for(first, last));
        }
        Ok(Hazard {
            runs: self.polyhedra.is_inhabited(domain)?,
            is_exact: Condition::all(exact),
            spans: [written, victim],
        })
    }
}
