//! The remarks of `ferrite-constants`.

use rustc_hash::FxHashMap;

use super::flow::Facts;
use super::limits::{self, OverBudget};
use super::rejection::{Reason, SlotRejection};
use super::slots::{Role, Slot, Slots};
use crate::llvm::{Instruction, Message, Place, RemarkKind, Remarks};

const REMARKS: Remarks = Remarks(c"ferrite-constants");

/// `'settings' (1264 bytes)`, or `a slot of 1264 bytes`.
fn name(slot: Instruction) -> Message {
    let bytes = slot.slot_bytes().expect("it is a slot");
    let size = Message::default().value("Bytes", bytes).words(" bytes");
    match slot.value().source_name() {
        Some(name) => Message::new("'").value("Variable", name).words("' (").then(size).words(")"),
        None => Message::new("a slot of ").then(size),
    }
}

/// An `alloca` has no source location, but its first use does.
fn place(slot: &Slot) -> Place {
    let places = slot.uses.iter().map(|each| each.user.place().outside_libraries());
    places.min_by_key(|place| place.line().unwrap_or(u32::MAX)).unwrap_or(slot.alloca.place())
}

fn passed(slot: &Slot, remark: &str, message: impl FnOnce(Message) -> Message) {
    if REMARKS.wanted(slot.alloca.block().function()) && !slot.suits_llvm() {
        REMARKS.emit(RemarkKind::Passed, remark, place(slot), message(name(slot.alloca)));
    }
}

pub fn forwarded(slot: &Slot, loads: usize) {
    passed(slot, "Forwarded", |name| {
        let loads = Message::default().count("Loads", loads, "load");
        loads.words(" of ").then(name).words(" replaced by constants")
    });
}

pub fn promoted(slot: &Slot, reads: usize) {
    passed(slot, "Promoted", |name| {
        name.words(" became a constant global for ").count("Reads", reads, "read")
    });
}

pub fn split(slot: &Slot, indexed: i64) {
    passed(slot, "Split", |name| {
        let bytes = name.words(" split: only ").value("IndexedBytes", indexed);
        bytes.words(" bytes are indexed at run time")
    });
}

pub fn deleted(slot: &Slot) {
    passed(slot, "Deleted", |name| name.words(" deleted, since nothing reads it"));
}

pub fn missed(why: &SlotRejection) {
    if why.slot.slot_bytes() >= Some(limits::REPORTED_BYTES)
        && REMARKS.wanted(why.slot.block().function())
        // The user cannot change what a library does with its own objects.
        && !why.culprit.place().is_in_library()
    {
        let subject = Message::new("constants in ").then(name(why.slot));
        let message = subject.words(" not forwarded: ").value("Reason", why);
        REMARKS.emit(RemarkKind::Missed, why.reason.name(), why.culprit.place(), message);
    }
}

/// For each slot with constants, the obstacle that blocks the most loads.
pub fn obstacles(slots: &Slots, facts: &Result<Facts, OverBudget>) -> Vec<SlotRejection> {
    let of_slot = |slot: &Slot| {
        let rejection = |reason, culprit| SlotRejection { slot: slot.alloca, reason, culprit };
        let Ok(facts) = facts else {
            return Some(rejection(Reason::WorkLimit, slot.uses.last()?.user));
        };
        let culprits: Vec<Instruction> = slot
            .with_role(Role::Read)
            .filter_map(|read| facts.obstacles.get(&read.user).copied())
            .collect();
        let mut counts = FxHashMap::<Instruction, usize>::default();
        culprits.iter().for_each(|&culprit| *counts.entry(culprit).or_default() += 1);
        let worst = culprits.into_iter().max_by_key(|culprit| counts[culprit]);
        let pinned = slot
            .with_role(Role::Fixed)
            .map(|each| each.user)
            .find(|user| user.is_volatile_or_atomic());
        worst
            .map(|culprit| rejection(Reason::Overwritten(counts[&culprit]), culprit))
            .or(pinned.map(|culprit| rejection(Reason::VolatileOrAtomic, culprit)))
    };
    slots.all.iter().filter(|slot| slot.gets_constants()).filter_map(of_slot).collect()
}
