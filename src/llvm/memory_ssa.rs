//! MemorySSA.

use super::{Analyses, Block, Instruction, Opcode};

unsafe extern "C" {
    fn ferrite_clobbering_block(of: Analyses, load: Instruction) -> Block;
}

impl Analyses {
    /// The block of the nearest write or memory phi that may define what a load reads, or `None`
    /// if the memory is as it was on entry to the function.
    pub fn clobbering_block(self, load: Instruction) -> Option<Block> {
        assert!(load.opcode() == Opcode::Load && load.block().function() == self.function);
        // SAFETY: every load of the function has a memory access.
        Some(unsafe { ferrite_clobbering_block(self, load) }).filter(|block| !block.0.is_null())
    }
}
