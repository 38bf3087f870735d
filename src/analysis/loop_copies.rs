//! A second version of a loop.

use rustc_hash::FxHashMap;

use crate::llvm::{Analyses, Block, Builder, Instruction};

/// The loop must be in LCSSA form. Returns the copy's header, and a builder in the block through which
/// the loop is now entered. The caller ends that block with a branch between the two.
pub fn version_loop(
    analyses: Analyses,
    header: Block,
    contains: impl Fn(&Block) -> bool,
) -> (Block, Builder) {
    let mut entering = header.predecessors();
    entering.retain(|from| !contains(from));
    let choice = analyses.split_predecessors(header, &entering, ".choice");
    let copy = copy_loop(header, contains);
    choice.terminator().erase();
    (copy, Builder::at_end_of(choice))
}

fn copy_loop(header: Block, contains: impl Fn(&Block) -> bool) -> Block {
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
