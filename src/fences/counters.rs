//! Keeps loop strength reduction from giving outer loops a counter for each address of an inner one.
//!
//! A register tile has dozens of addresses. Their counters would all be spilled, and be stepped in memory
//! after each run of the inner loop, which may be short. ScalarEvolution does not see through a `freeze`.

use crate::llvm::{Analyses, Builder, Instruction, Loop, Opcode};

/// A loop with fewer stores of vectors holds no such tile, and gains from the counters.
const TILE_STORES: usize = 8;

fn stores_vector(each: &Instruction) -> bool {
    each.opcode() == Opcode::Store && each.operand(0).ty().is_vector()
        || each.calls_intrinsic("llvm.masked.store")
}

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let forest = analyses.loops();
    let has_tile = |&own: &Loop| {
        let all = forest.blocks(own).iter().flat_map(|block| block.instructions());
        all.filter(stores_vector).nth(TILE_STORES - 1).is_some()
    };
    let outer = forest.all().filter(|&own| !forest.children(Some(own)).is_empty()).filter(has_tile);
    let is_counter = |phi: &Instruction| {
        phi.ty().integer_bits().is_some_and(|bits| bits > 1) || phi.ty().address_space().is_some()
    };
    let counters = Vec::from_iter(outer.flat_map(|own| own.header().phis()).filter(is_counter));
    for &counter in &counters {
        let uses = counter.value().uses();
        let hidden = Builder::before(counter.block().start()).freeze(counter.value());
        uses.into_iter().for_each(|(user, operand)| user.set_operand(operand, hidden));
    }
    !counters.is_empty()
}
