//! Keeps a stack slot alive for the new version, which has no lifetime markers of its own.
//!
//! A slot that lives only within the region gets markers around the call. So it still shares its room
//! with others, and AddressSanitizer still sees a use after its scope.

use std::collections::HashSet;

use crate::llvm::{Block, Builder, Instruction, Value};
use crate::loops::detect::Region;

const START: &str = "llvm.lifetime.start";
const END: &str = "llvm.lifetime.end";

pub struct Lifetimes(Vec<Slot>);

/// A slot that has a marker in the region.
struct Slot {
    address: Value,
    may_live_before: bool,
    may_live_after: bool,
}

impl Lifetimes {
    pub fn of(region: &Region) -> Self {
        let markers = region.instructions().filter(|each| each.is_lifetime_marker());
        let mut seen = HashSet::new();
        let addresses = markers
            .map(|marker| marker.operand(0))
            .filter(|&address| !address.is_constant() && seen.insert(address));
        let slot = |address| {
            let live = live_at_ends(address);
            let may_leave = |blocks: &[Block]| blocks.iter().any(|block| live.contains(block));
            Slot {
                address,
                may_live_before: may_leave(&region.entering()),
                may_live_after: may_leave(&region.last().exiting),
            }
        };
        Self(addresses.map(slot).collect())
    }

    /// `guard` leads to the call or to `original`, and both lead to `join`.
    pub fn mark(self, guard: Block, original: Block, join: Block) {
        for Slot { address, may_live_before, may_live_after } in self.0 {
            let put = |name, block: Block| {
                let builder = Builder::before(block.start());
                builder.intrinsic(name, builder.module.void_type(), &[address]);
            };
            // A start would lose what it holds, and it may be dead without one. So it always lives.
            if may_live_before {
                markers(address).for_each(Instruction::erase);
                continue;
            }
            put(START, guard);
            put(END, original);
            if !may_live_after {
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
        let is_own = |each: &Instruction| each.is_lifetime_marker() && each.operand(0) == address;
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
