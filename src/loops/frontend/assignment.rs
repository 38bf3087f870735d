//! One store, with the whole tree of operations that computes its value. The front end brings these
//! into their canonical forms, and then merges them into statements.

use std::rc::Rc;

use super::subregions::Enclosed;
use super::uses::{Forwarded, OperandUse};
use crate::isl::Set;
use crate::llvm::{Instruction, Type, Value};
use crate::loops::ir::{self, ArrayId, LoopId, NodeId};

pub type Node = ir::Node<Value, Instruction, Rc<Enclosed>, Type>;
pub type Access = ir::Access<Type>;

/// `if (guard) write = value`, for each point of the domain.
#[derive(Clone)]
pub struct Assignment<'c> {
    pub loops: Vec<LoopId>,
    pub domain: Set<'c>,
    pub nodes: Vec<Node>,
    pub reads: Vec<Access>,
    /// Set in a region of branches on data. The domain then covers all that may run.
    pub guard: Option<NodeId>,
    pub value: NodeId,
    pub write: Access,
    /// The accesses that copied instructions make through their own pointers.
    pub opaque: Vec<Access>,
    pub uses: Vec<OperandUse>,
    pub forwarded: Forwarded,
    /// For the few instances near some padding: the test on the counters that its guard starts with.
    pub border: Option<NodeId>,
    /// Whether it only computes if a presumption holds.
    pub is_test: bool,
    /// The instruction whose line it has.
    pub source: Instruction,
}

impl Assignment<'_> {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// The reads, and then the write.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.reads.iter().chain([&self.write])
    }

    /// The same, and then the opaque ones.
    pub fn all_accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses().chain(&self.opaque)
    }

    pub fn writes(&self, array: ArrayId) -> bool {
        self.opaque
            .iter()
            .chain([&self.write])
            .any(|access| access.array == array && access.writes())
    }

    pub fn reads_of(&self, roots: &[NodeId], leaves: &[NodeId]) -> Vec<usize> {
        Node::reads_below(&self.nodes, roots, leaves)
    }
}

/// An instruction without a value gets a dummy one, so that every store has one to write.
pub fn value_type(instruction: Instruction) -> Type {
    match instruction.ty().is_void() {
        true => instruction.block().function().module().integer_type(1),
        false => instruction.ty(),
    }
}
