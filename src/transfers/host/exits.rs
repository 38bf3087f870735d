//! The paths of a callee that never return, as those to `exit` or `abort` do.

use std::collections::HashSet;

use crate::llvm::{Block, Function};

/// The blocks from which no path returns.
pub fn doomed_blocks(function: Function) -> HashSet<Block> {
    let live = function.returning_blocks();
    function.blocks().into_iter().filter(|block| !live.contains(block)).collect()
}

/// Those of them that a path reaches first.
pub fn first_of(function: Function, doomed: &HashSet<Block>) -> impl Iterator<Item = Block> {
    function.blocks().into_iter().filter(move |block| {
        doomed.contains(block)
            && (*block == function.entry()
                || block.predecessors().iter().any(|from| !doomed.contains(from)))
    })
}
