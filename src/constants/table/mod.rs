//! Moves a constant table from the stack into a global.
//!
//! ```text
//! int t[3] = {1, 2, 3}; t[1] = 5;      becomes    static const int t[3] = {1, 5, 3};
//! return t[i];                                    return t[i];
//! ```
//!
//! Every read that is not of one fixed field must find the same constants in the bytes that it can
//! reach. Fields with run-time values may remain: without the table, LLVM keeps them in registers.

mod image;
mod mirror;

use rustc_hash::FxHashSet;

use super::flow::Facts;
use super::limits::{self, Budget};
use super::memory::SlotMemory;
use super::report;
use super::slots::{Role, SlotId, SlotUse, Slots};
use crate::llvm::{Analyses, Module, Opcode, Value};
use crate::panics::Checkpoint;

/// Returns whether it moved any.
pub fn promote(
    analyses: Analyses,
    checkpoint: &Checkpoint,
    slots: &Slots,
    facts: &Facts,
    budget: &Budget,
) -> bool {
    let module = analyses.function.module();
    let mut moved = false;
    let mut touched = FxHashSet::default();
    for id in slots.ids() {
        let slot = slots.get(id);
        // A move replaces instructions that another slot may share. That one waits for the next
        // round.
        if slot.uses.iter().any(|each| touched.contains(&each.user)) {
            continue;
        }
        let Some((readers, initializer, space)) = decide(analyses, slots, id, facts, budget) else {
            continue;
        };
        touched.extend(slot.uses.iter().map(|each| each.user));
        checkpoint.save();
        let name = format!("{}.ferrite.table", analyses.function.name());
        let table = module.add_constant(&name, initializer, space, slot.alloca.slot_alignment());
        // A callee may compare the addresses of two arguments.
        if !readers.iter().any(SlotUse::is_argument)
            && slot.with_role(Role::Compare).next().is_none()
        {
            table.allow_merging();
        }
        report::promoted(slot, readers.len());
        analyses.forget();
        mirror::redirect(slot, &readers, table);
        moved = true;
    }

    moved
}

pub fn can_promote(
    analyses: Analyses,
    slots: &Slots,
    id: SlotId,
    facts: &Facts,
    budget: &Budget,
) -> bool {
    decide(analyses, slots, id, facts, budget).is_some()
}

/// The reads that move, the table's contents, and its address space.
fn decide(
    analyses: Analyses,
    slots: &Slots,
    id: SlotId,
    facts: &Facts,
    budget: &Budget,
) -> Option<(Vec<SlotUse>, Value, u32)> {
    let (slot, module) = (slots.get(id), analyses.function.module());
    let is_movable = !slot.is_mixed
        && slot.bytes <= limits::TABLE_BYTES
        && slot.with_role(Role::Fixed).next().is_none();
    let is_field = |read: &&SlotUse| {
        read.user.opcode() == Opcode::Load && slots.is_fixed_field(read.user.operand(0))
    };
    let readers: Vec<SlotUse> =
        slot.with_role(Role::Read).filter(|read| !is_field(read)).copied().collect();
    // A callee takes a pointer of one address space, and only the generic one covers the table's.
    let can_take_table = |read: &SlotUse| {
        !read.is_argument() || read.user.operand(read.operand).ty().address_space() == Some(0)
    };
    // Fortran passes each literal in such a slot. On a processor, one store costs nothing beside the call.
    let is_scalar_argument =
        slot.bytes <= 8 && readers.iter().all(SlotUse::is_argument) && !analyses.target().is_gpu();
    (is_movable && !is_scalar_argument && readers.iter().all(can_take_table)).then_some(())?;

    let readings = readers.iter().filter_map(|read| facts.readings.get(&read.user)).flatten();
    let seen = readings.flat_map(|reading| {
        let own =
            reading.addresses.all.iter().filter(move |address_range| address_range.slot == id);
        own.map(|address_range| reading.memory.only(address_range.bytes(reading.length, slots)))
    });
    let seen: Vec<SlotMemory> = seen.collect();
    let image = (!seen.is_empty()).then(|| SlotMemory::merged(&seen, module, budget))?;
    let space = address_space(module, slot.alloca.ty().address_space()?)?;
    // A GPU's loader cannot put every address into constant memory.
    let initializer = image::initializer(module, &image, slot, space == 0, budget)?;
    Some((readers, initializer, space))
}

fn address_space(module: Module, stack: u32) -> Option<u32> {
    const GLOBAL: u32 = 1;
    const CONSTANT: u32 = 4;
    match module.triple().architecture.as_str() {
        // This is ordinary memory that is read by scalar loads, and has no limit of its own.
        "amdgcn" => Some(CONSTANT),
        // CUDA's constant bank has 64 KiB for a whole image, and another module may need all of it.
        "nvptx" | "nvptx64" => Some(GLOBAL),
        other => (stack == 0 && !other.starts_with("spir") && other != "dxil").then_some(0),
    }
}
