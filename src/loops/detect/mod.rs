//! Finds regions whose control flow and instructions can be modelled. It needs no isl, so a nest
//! that fails here has cost almost nothing.

mod arrange;
mod errors;
mod graph;
mod presumptions;
mod screen;
pub mod temporaries;

pub use graph::Graph;
pub use presumptions::Presumption;
pub use screen::{
    BODY, HIDDEN, SHAPE_TEST, is_capture, is_capture_flag, is_hint, is_own_call, is_passed_alike,
    may_change_its_bits,
};

use std::collections::HashSet;
use std::rc::Rc;

use super::limits;
use super::rejection::{Reason, Rejection, Result};
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest, Opcode};
use screen::screen;

/// A loop with one exit block, and an acyclic body once its inner loops are collapsed.
#[derive(Clone)]
pub struct Nest {
    pub source: Loop,
    /// In topological order, with the header first.
    pub body: Vec<Part>,
    pub exit: Block,
    /// The blocks that have an edge to the exit.
    pub exiting: Vec<Block>,
    /// The other blocks that the outermost loop can leave to. The model assumes that it does not.
    pub errors: Rc<[Block]>,
}

/// Control flow with one entry and one exit, which becomes one statement and is copied as it is.
pub struct Subregion {
    /// The entry comes first, and each definition before its uses.
    pub blocks: Vec<Block>,
    pub exit: Block,
    pub exiting: Vec<Block>,
    pub loops: Vec<Loop>,
    /// If not, the entry's phis come before the subregion.
    pub starts_with_loop: bool,
    /// Why the model does not describe it.
    pub cause: Rejection,
}

#[derive(Clone)]
pub enum Part {
    Block(Block),
    Nest(Nest),
    Subregion(Rc<Subregion>),
}

impl Subregion {
    pub fn contains(&self, instruction: Instruction) -> bool {
        let block = instruction.block();
        self.blocks.contains(&block)
            && (self.starts_with_loop
                || block != self.blocks[0]
                || instruction.opcode() != Opcode::Phi)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.blocks
            .iter()
            .flat_map(|block| block.instructions())
            .filter(|&each| self.contains(each))
    }
}

impl Part {
    fn as_nest(&self) -> Option<&Nest> {
        match self {
            Self::Nest(nest) => Some(nest),
            _ => None,
        }
    }

    pub fn entry(&self) -> Block {
        match self {
            Self::Block(block) => *block,
            Self::Nest(nest) => nest.source.header(),
            Self::Subregion(subregion) => subregion.blocks[0],
        }
    }

    /// Without those of an inner loop.
    pub fn own_blocks(&self) -> &[Block] {
        match self {
            Self::Block(block) => std::slice::from_ref(block),
            Self::Nest(_) => &[],
            Self::Subregion(subregion) => &subregion.blocks,
        }
    }
}

/// Adjacent nests, with the straight-line code between them: one entry and one exit.
#[derive(Clone)]
pub struct Region {
    /// The first and the last are nests.
    pub parts: Vec<Part>,
    pub presumptions: Vec<Presumption>,
}

impl Nest {
    pub fn find(analyses: Analyses, forest: &LoopForest, source: Loop) -> Result<Self> {
        let instructions = || forest.blocks(source).iter().flat_map(|block| block.instructions());
        if instructions().nth(limits::INSTRUCTIONS).is_some() {
            return Err(Reason::TooLarge("instructions").into());
        }
        instructions().try_for_each(|instruction| screen(analyses, instruction))?;
        let errors = errors::error_blocks(forest, source).into();
        arrange::Arranger { forest, errors, opaque: &[] }.nest(source, 1)
    }

    /// The body's control flow, without the edges to error blocks.
    pub fn graph(&self) -> Graph {
        let edges = |part: &Part| {
            let mut successors = match part {
                Part::Block(block) => block.successors(),
                Part::Nest(nest) => vec![nest.exit],
                Part::Subregion(subregion) => vec![subregion.exit],
            };
            successors.retain(|to| !self.errors.contains(to));
            (part.entry(), successors)
        };
        Graph::of(&self.body.iter().map(edges).collect::<Vec<_>>())
    }
}

impl Region {
    pub fn of(nest: Nest) -> Self {
        Self { parts: vec![Part::Nest(nest)], presumptions: Vec::new() }
    }

    /// The same region, with each of the branches that the rejections name inside a subregion.
    pub fn enclosing(&self, forest: &LoopForest, opaque: &[Rejection]) -> Result<Self> {
        let rearranged = |part: &Part| match part {
            Part::Nest(Nest { source, errors, .. }) => {
                let arranger = arrange::Arranger { forest, errors: errors.clone(), opaque };
                arranger.nest(*source, 1).map(Part::Nest)
            }
            _ => Ok(part.clone()),
        };
        Ok(Self {
            parts: self.parts.iter().map(rearranged).collect::<Result<_>>()?,
            ..self.clone()
        })
    }

    /// Appends a nest, if only harmless straight-line code leads from here to it.
    pub fn extend(&mut self, analyses: Analyses, forest: &LoopForest, next: &Nest) -> bool {
        let only_from = |block: Block, expected: &[Block]| {
            let inside = |from: &Block| forest.contains(next.source, *from);
            block.predecessors().iter().all(|from| expected.contains(from) || inside(from))
        };
        let is_impure_call = |call: Instruction| {
            call.is_call() && !call.is_pure() && !is_hint(call)
                || temporaries::released(call).is_some()
        };
        let (mut from, mut block) = (self.last().exiting.clone(), self.exit());
        let mut between = Vec::new();
        while block != next.source.header() {
            let is_plain = forest.innermost(block) == forest.parent(next.source)
                && only_from(block, &from)
                && between.len() < limits::NESTS
                && block.instructions().nth(limits::INSTRUCTIONS).is_none()
                && block.instructions().all(|instruction| {
                    screen(analyses, instruction).is_ok() && !is_impure_call(instruction)
                });
            let (true, &[successor]) = (is_plain, &block.successors()[..]) else { return false };
            between.push(Part::Block(block));
            (from, block) = (vec![block], successor);
        }
        let fits = only_from(block, &from) && self.nests().count() < limits::NESTS;
        if fits {
            self.parts.extend(between);
            self.parts.push(Part::Nest(next.clone()));
        }
        fits
    }

    pub fn nests(&self) -> impl Iterator<Item = &Nest> {
        self.parts.iter().filter_map(Part::as_nest)
    }

    pub fn first(&self) -> &Nest {
        self.nests().next().expect("a region has a nest")
    }

    pub fn last(&self) -> &Nest {
        self.nests().last().expect("a region has a nest")
    }

    pub fn entry(&self) -> Block {
        self.first().source.header()
    }

    pub fn exit(&self) -> Block {
        self.last().exit
    }

    /// The blocks outside the region that lead to its entry.
    pub fn entering(&self) -> Vec<Block> {
        let inside: HashSet<Block> = self.blocks().into_iter().collect();
        self.entry().predecessors().into_iter().filter(|from| !inside.contains(from)).collect()
    }

    /// All parts at every depth, each loop before its body.
    fn all_parts(&self) -> impl Iterator<Item = &Part> {
        let mut pending: Vec<&Part> = self.parts.iter().rev().collect();
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            if let Part::Nest(nest) = part {
                pending.extend(nest.body.iter().rev());
            }
            Some(part)
        })
    }

    /// All blocks, in an order where only back edges go backwards.
    pub fn blocks(&self) -> Vec<Block> {
        self.all_parts().flat_map(Part::own_blocks).copied().collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    pub fn subregions(&self) -> impl Iterator<Item = &Rc<Subregion>> {
        self.all_parts().filter_map(|part| match part {
            Part::Subregion(subregion) => Some(subregion),
            _ => None,
        })
    }

    pub fn all_nests(&self) -> impl Iterator<Item = &Nest> {
        self.all_parts().filter_map(Part::as_nest)
    }

    /// All loops, those of subregions included.
    pub fn loops(&self) -> Vec<Loop> {
        let enclosed = self.subregions().flat_map(|subregion| subregion.loops.clone());
        self.all_nests().map(|nest| nest.source).chain(enclosed).collect()
    }

    /// The calls that may never return, and a branch of each loop in a subregion that may never end.
    /// What comes after one must stay there, or it could trap where the original does not.
    pub fn stalls(&self, analyses: Analyses) -> Vec<Instruction> {
        let ends = |source: &&Loop| {
            analyses.function.has_attribute("mustprogress")
                || analyses.loop_has_property(**source, "llvm.loop.mustprogress")
                || analyses.constant_max_backedge_taken_count(**source).is_some()
        };
        let loops =
            self.subregions().flat_map(|subregion| &subregion.loops).filter(|source| !ends(source));
        let may_stall = |call: &Instruction| {
            call.is_call()
                && !is_hint(*call)
                && !temporaries::is_allocation(*call)
                && !call.is_pure()
                && !analyses.call_effects(*call).always_returns
        };
        loops
            .map(|source| source.header().terminator())
            .chain(self.instructions().filter(may_stall))
            .collect()
    }

    /// Fails if no guard can be put before the region.
    pub fn check_entry(&self, analyses: Analyses) -> Result<()> {
        // In a handler of Windows' exceptions, LLVM deletes each call that does not name its pad.
        if analyses.function.has_personality() {
            let mut starts = analyses.dominators(self.entry()).map(Block::start);
            if let Some(pad) =
                starts.find(|each| matches!(each.opcode(), Opcode::CatchPad | Opcode::CleanupPad))
            {
                return Err(Reason::UnsupportedInstruction(pad.mnemonic()).at(pad));
            }
        }
        match self.entering().into_iter().find(|from| !from.has_splittable_edges()) {
            Some(from) => Err(Reason::UnsplittableEdge.at(from.terminator())),
            None => Ok(()),
        }
    }
}
