//! Replaces loads by their constants, and deletes slots that nothing reads.

use super::flow::Facts;
use super::report;
use super::slots::{Role, Slot, Slots};
use crate::contraction;
use crate::llvm::{Analyses, Instruction, Opcode};
use crate::panics::Checkpoint;

pub fn known_loads(slot: &Slot, facts: &Facts) -> usize {
    let reads = slot.with_role(Role::Read).map(|read| read.user);
    reads
        .filter(|read| read.opcode() == Opcode::Load && facts.constant(read.value()).is_some())
        .count()
}

/// Returns whether there was a load to replace.
pub fn forward(analyses: Analyses, checkpoint: &Checkpoint, slots: &Slots, facts: &Facts) -> bool {
    let is_known = |instruction: &Instruction| facts.constant(instruction.value()).is_some();
    let mut total = 0;
    for slot in &slots.all {
        let loads = known_loads(slot, facts);
        if loads > 0 {
            report::forwarded(slot, loads);
        }
        total += loads;
    }
    if total == 0 {
        return false;
    }

    checkpoint.save();
    // A cached analysis would update itself for each replaced value.
    analyses.forget();
    let fuses = analyses.target().fuses == Some(true);
    let (mut known, mut products) = (Vec::new(), Vec::new());
    for instruction in analyses.function.instructions() {
        if is_known(&instruction) {
            known.push(instruction);
        } else if fuses && contraction::is_multiply_add(instruction) {
            products.push(instruction);
        }
    }
    for &instruction in &known {
        instruction
            .value()
            .replace_all_uses_with(facts.constant(instruction.value()).expect("it is known"));
    }
    known.into_iter().for_each(Instruction::erase);
    // LLVM would now round such a product by itself, which the program did not.
    products
        .into_iter()
        .filter(|&call| has_constant_factors(call))
        .for_each(contraction::keep_fused);
    analyses.fold_branches();
    true
}

fn has_constant_factors(product: Instruction) -> bool {
    product.operand(0).is_constant() && product.operand(1).is_constant()
}

/// Returns whether there was such a slot.
pub fn delete_unread(
    analyses: Analyses,
    checkpoint: &Checkpoint,
    slots: &Slots,
    reports: bool,
) -> bool {
    let is_unread = |slot: &&Slot| {
        !slot.is_mixed
            && slot.uses.iter().all(|each| each.role == Role::Write)
            && !slot.uses.iter().all(|each| each.user.is_lifetime_marker())
    };
    let unread: Vec<&Slot> = slots.all.iter().filter(is_unread).collect();
    for slot in &unread {
        checkpoint.save();
        analyses.forget();
        if reports {
            report::deleted(slot);
        }
        delete(slot);
    }
    !unread.is_empty()
}

/// Takes a slot whose writes and pointers are its own, and that has no other use left.
pub fn delete(slot: &Slot) {
    slot.with_role(Role::Write).for_each(|write| write.user.erase());
    for pointer in &slot.pointers {
        pointer.value().replace_all_uses_with(pointer.ty().poison());
    }
    slot.pointers.iter().chain([&slot.alloca]).for_each(|pointer| pointer.erase());
}
