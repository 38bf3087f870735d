//! Keeps a stack slot alive for the new version, which has no lifetime markers of its own.
//!
//! A slot that lives only within the region gets markers around the call. So it still shares its room
//! with others, and AddressSanitizer still sees a use after its scope.

use std::collections::HashSet;

use crate::llvm::{Block, Builder, Instruction, Value};
use crate::loops::detect::Region;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

const START: &str = "llvm.lifetime.start";
const END: &str = "llvm.lifetime.end";

pub struct Lifetimes(Vec<Slot>);

/// A slot that has a marker in the region.
struct Slot {
    address: Value,
    bytes: i64,
    live_at_ends: HashSet<Block>,
    starts_inside: bool,
    may_live_before: bool,
    may_live_after: bool,
}

impl Slot {
    fn of(address: Value, region: &Region, inside: &HashSet<Block>) -> Self {
        let live_at_ends = live_at_ends(address);
        let may_leave = |blocks: &[Block]| blocks.iter().any(|block| live_at_ends.contains(block));
        let is_inner_start =
            |each: Instruction| each.calls_intrinsic(START) && inside.contains(&each.block());
        Self {
            address,
            bytes: address.as_instruction().and_then(Instruction::slot_bytes).unwrap_or(0),
            starts_inside: markers(address).any(is_inner_start),
            may_live_before: may_leave(&region.entering()),
            may_live_after: may_leave(&region.last().exiting),
            live_at_ends,
        }
    }

    /// A start before the call would lose what it holds, and it may be dead without one.
    fn must_always_live(&self) -> bool {
        self.may_live_before && self.starts_inside
    }
}

impl Lifetimes {
    /// All the slots live at once in the new version, which must not cost much stack.
    pub fn of(region: &Region) -> Result<Self> {
        let markers = region.instructions().filter(|each| each.is_lifetime_marker());
        let (inside, mut seen) = (region.blocks().into_iter().collect(), HashSet::new());
        let slots: Vec<Slot> = markers
            .map(|marker| marker.marked_slot())
            .filter(|&address| !address.is_constant() && seen.insert(address))
            .map(|address| Slot::of(address, region, &inside))
            .collect();
        let needed_in = |block: &Block| -> i64 {
            let is_live =
                |slot: &&Slot| slot.live_at_ends.contains(block) && !slot.must_always_live();
            slots.iter().filter(is_live).map(|slot| slot.bytes).sum()
        };
        let peak = inside.iter().map(needed_in).max().unwrap_or(0);
        if slots.iter().map(|slot| slot.bytes).sum::<i64>() - peak > limits::STACK_GROWTH {
            return Err(Reason::TooLarge("bytes in local arrays of separate scopes").into());
        }
        Ok(Self(slots))
    }

    /// `guard` leads to the call or to `original`, and both lead to `join`.
    pub fn mark(self, guard: Block, original: Block, join: Block) {
        for slot in self.0 {
            let put = |name, block: Block| {
                let builder = Builder::before(block.start());
                builder.intrinsic(name, builder.module.void_type(), &[slot.address]);
            };
            if slot.must_always_live() {
                markers(slot.address).for_each(Instruction::erase);
                continue;
            }
            if slot.starts_inside {
                put(START, guard);
                put(END, original);
            }
            if !slot.may_live_after {
                put(END, join);
            }
        }
    }
}

fn markers(address: Value) -> impl Iterator<Item = Instruction> {
    address.users().into_iter().filter(|user| user.is_lifetime_marker())
}

/// The blocks at whose end the slot may be alive.
fn live_at_ends(address: Value) -> HashSet<Block> {
    let marked: HashSet<Block> = markers(address).map(Instruction::block).collect();
    let ends_alive = |block: &Block| {
        let is_own =
            |each: &Instruction| each.is_lifetime_marker() && each.marked_slot() == address;
        block.instructions().filter(is_own).last().is_some_and(|last| last.calls_intrinsic(START))
    };
    let mut pending: Vec<Block> = marked.iter().copied().filter(ends_alive).collect();
    // Without a start, a slot lives from the function's entry.
    if !markers(address).any(|marker| marker.calls_intrinsic(START)) {
        pending.extend(marked.iter().next().map(|any| any.function().entry()));
    }
    let mut live = HashSet::new();
    while let Some(block) = pending.pop() {
        if live.insert(block) {
            pending.extend(block.successors().into_iter().filter(|next| !marked.contains(next)));
        }
    }
    live
}
