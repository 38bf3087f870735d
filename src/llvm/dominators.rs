//! The dominator tree.

use super::{Analyses, Block, Instruction};

unsafe extern "C" {
    fn ferrite_immediate_dominator(of: Analyses, block: Block) -> Block;
    fn ferrite_dominates(of: Analyses, first: Instruction, then: Instruction) -> bool;
}

impl Analyses {
    /// `None` for the entry block, and for an unreachable one.
    pub fn immediate_dominator(self, block: Block) -> Option<Block> {
        // SAFETY: the tree answers for any block.
        Some(unsafe { ferrite_immediate_dominator(self, block) }).filter(|found| !found.0.is_null())
    }

    /// A block, and then all that dominate it, from the nearest.
    pub fn dominators(self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), move |&block| self.immediate_dominator(block))
    }

    pub fn block_dominates(self, first: Block, then: Block) -> bool {
        first == then || self.dominates(first.start(), then.start())
    }

    pub fn is_reachable(self, block: Block) -> bool {
        block == self.function.entry() || self.immediate_dominator(block).is_some()
    }

    /// Whether `first` has run, and has given its value, on every path to `then`.
    pub fn dominates(self, first: Instruction, then: Instruction) -> bool {
        assert!([first, then].iter().all(|each| each.block().function() == self.function));
        // SAFETY: both are in the function.
        unsafe { ferrite_dominates(self, first, then) }
    }
}
