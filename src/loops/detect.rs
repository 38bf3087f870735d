//! Finds regions whose control flow and instructions can be modelled. It needs no isl, so a nest
//! that fails here has cost almost nothing.

use std::collections::HashSet;

use super::limits;
use super::rejection::{Reason, Result};
use crate::llvm::{Block, Instruction, Loop, LoopForest, Module, Opcode, Type, Value};

/// Intrinsics that only inform the optimizer. The new version of a nest leaves them out.
const HINTS: [&str; 3] = ["llvm.assume", SCOPE_DECLARATION, "llvm.pseudoprobe"];

pub const SCOPE_DECLARATION: &str = "llvm.experimental.noalias.scope.decl";

/// A loop with one exit block, and an acyclic body once its inner loops are collapsed.
#[derive(Clone)]
pub struct Nest {
    pub source: Loop,
    /// In topological order, with the header first.
    pub body: Vec<Part>,
    pub exit: Block,
    /// The blocks that have an edge to the exit.
    pub exiting: Vec<Block>,
}

#[derive(Clone)]
pub enum Part {
    Block(Block),
    Nest(Nest),
}

impl Part {
    fn as_nest(&self) -> Option<&Nest> {
        match self {
            Self::Nest(nest) => Some(nest),
            Self::Block(_) => None,
        }
    }

    pub fn entry(&self) -> Block {
        match self {
            Self::Block(block) => *block,
            Self::Nest(nest) => nest.source.header(),
        }
    }

    pub fn successors(&self) -> Vec<Block> {
        match self {
            Self::Block(block) => block.successors(),
            Self::Nest(nest) => vec![nest.exit],
        }
    }
}

/// Adjacent nests, with the straight-line code between them: one entry and one exit.
#[derive(Clone)]
pub struct Region {
    /// The first and the last are nests.
    pub parts: Vec<Part>,
}

impl Nest {
    pub fn find(forest: &LoopForest, source: Loop) -> Result<Self> {
        let instructions = || forest.blocks(source).iter().flat_map(|block| block.instructions());
        if instructions().nth(limits::INSTRUCTIONS).is_some() {
            return Err(Reason::TooLarge("instructions").into());
        }
        instructions().try_for_each(screen)?;
        Self::arrange(forest, source, 1)
    }

    fn arrange(forest: &LoopForest, source: Loop, depth: usize) -> Result<Self> {
        if depth > limits::DEPTH {
            return Err(Reason::TooLarge("nested loops").into());
        }
        let exits: Vec<(Block, Block)> = forest.exits(source).collect();
        let &(_, exit) = exits.first().ok_or(Reason::SeveralExits)?;
        let leaves_inner_loop = |from| forest.innermost(from) != Some(source);
        if let Some((from, _)) =
            exits.iter().find(|&&(from, to)| to != exit || leaves_inner_loop(from))
        {
            return Err(Reason::SeveralExits.at(from.terminator()));
        }
        let exiting = exits.into_iter().map(|(from, _)| from).collect();
        let mut nest = Self { source, body: Vec::new(), exit, exiting };
        nest.visit(forest, source.header(), depth, &mut Vec::new())?;
        nest.body.reverse();
        Ok(nest)
    }

    /// Appends the parts that `block` reaches, in post-order.
    fn visit(
        &mut self,
        forest: &LoopForest,
        block: Block,
        depth: usize,
        path: &mut Vec<Block>,
    ) -> Result<()> {
        let part = match forest.innermost(block) {
            Some(inner) if inner != self.source => {
                Part::Nest(Self::arrange(forest, inner, depth + 1)?)
            }
            _ => Part::Block(block),
        };
        path.push(block);
        if path.len() > limits::EXPRESSION_DEPTH {
            return Err(Reason::TooLarge("branches").into());
        }
        for next in part.successors().into_iter().rev() {
            let is_done = self.body.iter().any(|part| part.entry() == next);
            if next == self.source.header() || next == self.exit || is_done {
                continue;
            }
            if path.contains(&next) {
                return Err(Reason::Irreducible.at(block.terminator()));
            }
            self.visit(forest, next, depth, path)?;
        }
        path.pop();
        self.body.push(part);
        Ok(())
    }
}

impl Region {
    pub fn of(nest: Nest) -> Self {
        Self { parts: vec![Part::Nest(nest)] }
    }

    /// Appends a nest, if only harmless straight-line code leads from here to it.
    pub fn extend(&mut self, forest: &LoopForest, next: &Nest) -> bool {
        let only_from = |block: Block, expected: &[Block]| {
            let inside = |from: &Block| forest.contains(next.source, *from);
            block.predecessors().iter().all(|from| expected.contains(from) || inside(from))
        };
        let (mut from, mut block) = (self.last().exiting.clone(), self.exit());
        let mut between = Vec::new();
        while block != next.source.header() {
            let is_plain = forest.innermost(block) == forest.parent(next.source)
                && only_from(block, &from)
                && between.len() < limits::NESTS
                && block.instructions().nth(limits::INSTRUCTIONS).is_none()
                && block.instructions().all(|instruction| screen(instruction).is_ok());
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
        self.all_parts().filter(|part| part.as_nest().is_none()).map(Part::entry).collect()
    }

    pub fn loops(&self) -> Vec<Loop> {
        self.all_parts().filter_map(Part::as_nest).map(|nest| nest.source).collect()
    }

    /// Fails if no guard can be put before the region.
    pub fn check_entry(&self) -> Result<()> {
        match self.entering().into_iter().find(|from| !from.has_splittable_edges()) {
            Some(from) => Err(Reason::UnsplittableEdge.at(from.terminator())),
            None => Ok(()),
        }
    }
}

/// Whether all functions agree on how to pass a value. For wide vectors, that depends on settings
/// which differ in the new function, and which inlining changes in the old one.
pub fn is_passed_alike(module: Module, ty: Type) -> bool {
    ty.is_void() || module.size_of(ty) <= 16
}

/// Whether a pure call gives the same value when another function makes it.
fn means_the_same_elsewhere(call: Instruction) -> bool {
    let about_frames =
        ["addressofreturnaddress", "frameaddress", "localaddress", "returnaddress", "sponentry"];
    let module = call.block().function().module();
    let mut types = call.operands().into_iter().map(Value::ty).chain([call.ty()]);
    match call.callee().is_some_and(|callee| callee.is_intrinsic()) {
        true => !about_frames.iter().any(|name| call.calls_intrinsic(&format!("llvm.{name}"))),
        false => types.all(|ty| is_passed_alike(module, ty)),
    }
}

/// Accepts plain loads, stores and branches, and what computes a value from its operands alone.
fn screen(instruction: Instruction) -> Result<()> {
    if instruction.is_volatile_or_atomic() {
        return Err(Reason::VolatileOrAtomic.at(instruction));
    }
    let is_plain = |instruction: Instruction| {
        (instruction.ty().is_void() || instruction.ty().is_plain_data())
            && instruction.operands().iter().all(|operand| operand.ty().is_plain_data())
    };
    let is_modelled = match instruction.opcode() {
        Opcode::Br => true,
        Opcode::Load | Opcode::Store | Opcode::Phi => is_plain(instruction),
        Opcode::Call | Opcode::Invoke => {
            // A new caller of a defined function would be missing from the inliner's call graph.
            let is_copyable = instruction.opcode() == Opcode::Call
                && instruction.callee().is_some_and(|callee| callee.is_declaration())
                && instruction.is_pure()
                && is_plain(instruction)
                && means_the_same_elsewhere(instruction);
            if !is_copyable && !HINTS.iter().any(|hint| instruction.calls_intrinsic(hint)) {
                return Err(Reason::Call(instruction.callee_description()).at(instruction));
            }
            true
        }
        Opcode::Alloca | Opcode::LandingPad => false,
        _ => instruction.is_pure() && is_plain(instruction),
    };
    if is_modelled {
        return Ok(());
    }
    Err(Reason::UnsupportedInstruction(instruction.mnemonic()).at(instruction))
}
