//! The paths of a callee that never return, as those to `exit` or `abort` do.

use std::collections::HashSet;

use crate::llvm::{Block, Function, Opcode};

/// The blocks from which no path returns.
pub fn doomed_blocks(function: Function) -> HashSet<Block> {
    let mut doomed = HashSet::from_iter(function.blocks());
    let mut pending = function.blocks();
    pending.retain(|block| block.terminator().opcode() == Opcode::Return);
    while let Some(block) = pending.pop() {
        if doomed.remove(&block) {
            pending.extend(block.predecessors());
        }
    }
    doomed
}

/// Those of them that a path reaches first.
pub fn first_of(function: Function, doomed: &HashSet<Block>) -> impl Iterator<Item = Block> {
    function.blocks().into_iter().filter(move |block| {
        doomed.contains(block)
            && (*block == function.entry()
                || block.predecessors().iter().any(|from| !doomed.contains(from)))
    })
}
