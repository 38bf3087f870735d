//! A loop of the user's function.

use rustc_hash::FxHashSet;

use super::obstacle::{Obstacle, Result};
use super::screen;
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest, Opcode};
use crate::loops::rejection::Reason;

/// A rotated loop with one way in.
pub struct Source {
    pub analyses: Analyses,
    pub own: Loop,
    /// The header comes first.
    pub blocks: Vec<Block>,
    members: FxHashSet<Block>,
    pub entering: Block,
    pub latch: Block,
    /// Where the latch leaves to.
    pub exit: Block,
    pub phis: Vec<Instruction>,
    /// The values that are used after the last iteration.
    pub results: Vec<Instruction>,
    /// Whether a pragma promises that no access depends on one that follows it in the body.
    pub is_simd: bool,
    /// Whether it is inside another loop.
    pub is_nested: bool,
    /// A call with unknown effects. The vector loop runs only if it needs no such call.
    pub avoided: Option<Instruction>,
}

impl Source {
    pub fn find(analyses: Analyses, forest: &LoopForest, own: Loop) -> Result<Self> {
        let header = own.header();
        let others = forest.blocks(own).iter().copied().filter(|&block| block != header);
        let blocks: Vec<Block> = [header].into_iter().chain(others).collect();
        let avoided = screen::check(analyses, &blocks)?;
        let members: FxHashSet<Block> = blocks.iter().copied().collect();
        let (latches, entering): (Vec<Block>, Vec<Block>) =
            header.predecessors().into_iter().partition(|from| members.contains(from));
        let (&[latch], &[entering]) = (&latches[..], &entering[..]) else {
            return Err(Obstacle::Uncountable);
        };
        let exit = latch.successors().into_iter().find(|to| !members.contains(to));
        let exit = exit.filter(|_| latch.terminator().branch_condition().is_some());
        if !entering.has_splittable_edges() {
            return Err(Reason::UnsplittableEdge.at(entering.terminator()).into());
        }
        let is_result = |each: &Instruction| {
            each.value().users().iter().any(|user| !members.contains(&user.block()))
                && analyses.block_dominates(each.block(), latch)
        };
        let results = blocks.iter().flat_map(|block| block.instructions()).filter(is_result);
        let results = Vec::from_iter(results);
        let is_idle = |each: Instruction| each.is_pure() || each.opcode() == Opcode::Load;
        // LLVM will delete it, and then pack and round the code on both sides together.
        if results.is_empty() && blocks.iter().flat_map(|block| block.instructions()).all(is_idle) {
            return Err(Obstacle::AlreadyDone);
        }
        Ok(Self {
            analyses,
            own,
            entering,
            latch,
            exit: exit.ok_or(Obstacle::Uncountable)?,
            phis: header.phis().collect(),
            results,
            is_simd: analyses.is_annotated_parallel(own),
            is_nested: forest.parent(own).is_some(),
            avoided,
            blocks,
            members,
        })
    }

    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }
}
