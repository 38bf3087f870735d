//! When one part of a region runs: for which counters, and under which tests on data.

use std::rc::Rc;

use crate::isl::Set;
use crate::llvm::{Block, Instruction};
use crate::loops::ir::LoopId;

/// The tests on data that lead to a place.
pub enum Guard {
    Test { branch: Instruction, expected: bool },
    And(Rc<Guard>, Rc<Guard>),
    Or(Rc<Guard>, Rc<Guard>),
}

/// A block, a subregion, an edge, or the point just after a loop or a subregion.
#[derive(Clone)]
pub struct BlockDomain<'c> {
    pub id: usize,
    pub loops: Vec<LoopId>,
    pub domain: Set<'c>,
    pub guard: Option<Rc<Guard>>,
    /// Source order. The instructions of a block follow its position.
    pub position: usize,
    /// Where its own instructions are, or where it comes from.
    pub block: Block,
    /// The domain of a place outside as many loops as can be, which runs if and only if this one
    /// does.
    pub opening: Set<'c>,
}
