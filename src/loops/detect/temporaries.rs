//! Temporaries: blocks that a nest gets from `malloc` and only loads from and stores to, as flang
//! makes them for `where` and for an assignment whose sides overlap.
//!
//! ```text
//! for (i...) {                       becomes    t = scratch(n);
//!   t = malloc(n); ...; free(t);                for (i...) ...;
//! }
//! ```
//!
//! The address goes through no phi and into no memory, so no iteration reaches the block of an
//! earlier one, and nothing can tell that they are the same. A new block may hold anything.

use crate::analysis::allocators;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Analyses, Instruction, Opcode};
use crate::loops::limits;

/// In a region, which has passed the screen, each such call makes a temporary.
pub fn is_allocation(instruction: Instruction) -> bool {
    allocators::is_malloc(instruction)
}

/// The allocation whose block a call frees.
pub fn released(instruction: Instruction) -> Option<Instruction> {
    let pointer = allocators::is_free(instruction).then(|| instruction.operand(0))?;
    pointer.as_instruction().filter(|&source| is_allocation(source))
}

/// Whether a call makes or frees a temporary.
pub fn is_about_temporary(analyses: Analyses, call: Instruction) -> bool {
    let allocation = released(call).unwrap_or(call);
    is_allocation(allocation)
        && analyses.allocates(allocation)
        && users(analyses, allocation).is_some()
}

/// All that uses an allocation's block, unless something may keep or inspect its address.
pub fn users(analyses: Analyses, allocation: Instruction) -> Option<Vec<Instruction>> {
    let mut budget = 0..limits::INSTRUCTIONS;
    let all = PointerUses::within_budget(analyses, allocation.value(), || budget.next().is_some())?;
    let is_plain = |each: &PointerUse| match each.kind {
        UseKind::Load | UseKind::Store | UseKind::MemSource | UseKind::MemTarget => true,
        kind => kind == UseKind::Free && released(each.user).is_some(),
    };
    (all.derives_only_by(Opcode::GetElementPtr) && all.uses.iter().all(is_plain))
        .then(|| all.uses.iter().map(|each| each.user).chain(all.derived).collect())
}
