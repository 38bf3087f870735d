//! Finds the arrays that are dead after a region.

use std::collections::HashSet;

use itertools::Itertools;

use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind, sources};
use crate::llvm::{Analyses, Block, Instruction, Opcode, Value};
use crate::loops::detect::is_capture;

pub struct Liveness<'l> {
    pub analyses: Analyses,
    pub entry: Block,
    pub region: &'l HashSet<Block>,
    /// Whether the model assumes nothing about which elements are accessed. If it does, a run of
    /// the original may read what an earlier run has left.
    pub is_exact: bool,
}

impl Liveness<'_> {
    /// Whether a local array, a heap block or a private global is read only by the region, and only
    /// through one of its arrays.
    pub fn is_dead(&self, base: Value, is_own: impl Fn(Instruction) -> bool) -> bool {
        let Some(object) = object(self.analyses, base) else { return false };
        let Some(all) = PointerUses::of(self.analyses, object) else { return false };
        let is_inside = |pointer: Value| {
            pointer == object
                || pointer.as_instruction().is_some_and(|each| all.derived.contains(&each))
        };
        let is_own_address = |operand: &Value| {
            operand
                .as_instruction()
                .is_some_and(|each| each.opcode() == Opcode::PtrToInt && is_inside(each.operand(0)))
        };
        let is_size = |user: &Instruction| {
            user.opcode() == Opcode::Sub && user.operands().iter().all(is_own_address)
        };
        let is_unmixed = || {
            all.derived
                .iter()
                .flat_map(|&each| sources(each))
                .all(|each| each.is_null() || is_inside(each))
        };
        let is_harmless = |each: &PointerUse| match each.kind {
            UseKind::Load | UseKind::MemSource => is_own(each.user),
            UseKind::Store
            | UseKind::MemTarget
            | UseKind::Free
            | UseKind::LifetimeMarker
            | UseKind::Hint
            | UseKind::Compare => true,
            // As for the size of a `std::vector`.
            UseKind::PtrToInt => each.user.value().users().iter().all(is_size) && is_unmixed(),
            _ => is_capture(each.user) && self.region.contains(&each.user.block()),
        };
        (self.is_exact || self.is_fresh(base) && self.is_fresh(object))
            && all.uses.iter().all(is_harmless)
    }

    /// Whether a pointer is defined anew between any two runs of the region.
    fn is_fresh(&self, pointer: Value) -> bool {
        let Some(home) = pointer.as_instruction().map(Instruction::block) else { return false };
        let exits = self.region.iter().flat_map(|block| block.successors());
        let (mut pending, mut seen) =
            (exits.filter(|to| !self.region.contains(to)).collect_vec(), HashSet::from([home]));
        while let Some(block) = pending.pop().filter(|_| !self.region.contains(&home)) {
            if block == self.entry {
                return false;
            }
            if seen.insert(block) {
                pending.extend(block.successors());
            }
        }
        true
    }
}

/// The object that a pointer is the start of, unless it is null.
fn object(analyses: Analyses, base: Value) -> Option<Value> {
    let Some(instruction) = base.as_instruction() else {
        return base.is_private_variable().then_some(base);
    };
    match instruction.opcode() {
        Opcode::Alloca => Some(base),
        Opcode::Phi => {
            let mut sources =
                instruction.operands().into_iter().filter(|each| !each.is_null()).unique();
            let only = sources.next()?.as_instruction().filter(|_| sources.next().is_none())?;
            (only.is_call() && analyses.allocates(only)).then(|| only.value())
        }
        _ => (instruction.is_call() && analyses.allocates(instruction)).then_some(base),
    }
}
