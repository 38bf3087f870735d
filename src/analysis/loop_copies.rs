//! A second version of a loop.

use rustc_hash::FxHashMap;

use crate::llvm::{Block, Instruction};

/// The loop must be in LCSSA form. Returns the copy's header, which nothing enters yet.
pub fn copy_loop(header: Block, contains: impl Fn(&Block) -> bool) -> Block {
    let function = header.function();
    let mut blocks = function.blocks();
    blocks.retain(&contains);
    let copies = function.append_copies(&blocks);
    let values = |all: &[Block]| {
        Vec::from_iter(all.iter().flat_map(|own| own.instructions()).map(Instruction::value))
    };
    let values = FxHashMap::from_iter(values(&blocks).into_iter().zip(values(&copies)));
    let copies = FxHashMap::from_iter(blocks.iter().copied().zip(copies));
    for block in &blocks {
        let exits = block.successors().into_iter().filter(|to| !contains(to));
        for phi in exits.flat_map(Block::phis) {
            let value = phi.incoming_from(*block).expect("it is a predecessor");
            phi.add_incoming(*values.get(&value).unwrap_or(&value), copies[block]);
        }
    }
    copies[&header]
}
