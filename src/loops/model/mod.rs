//! The polyhedral model of a region: a SCoP.
//!
//! A statement is one store with the whole tree of operations that computes its value. Scalars that
//! cannot be part of such a tree, phis above all, become arrays of their own. The model is exact
//! under its assumptions, which the program tests before it runs the new version.

mod access;
mod assumptions;
mod blocks;
mod borders;
mod build;
mod coalescing;
mod demotion;
mod domains;
mod evolution;
mod facts;
mod forward;
mod interiors;
mod invariants;
mod listing;
mod memory;
mod parameters;
mod preloads;
mod print;
mod reindexing;
mod results;
mod statements;
mod subregions;
mod swaps;
mod uses;
mod windows;

pub use access::{Access, AccessKind, Array, Extent, Rows, ScalarKind, Span, Storage};
pub use assumptions::{Assumptions, Obligation, Risk, is_small};
pub use build::{Purpose, Task};
pub use evolution::Uniform;
pub use facts::is_context;
pub use invariants::Invariants;
pub use parameters::{Parameter, Part};
pub use preloads::{Hazard, Preload};
pub use subregions::Enclosed;
pub use uses::{Forwarded, Use, UseKind};

use std::rc::Rc;

use super::expr::{Expr, Interval};
use super::polyhedra::Polyhedra;
use super::rejection::Rejection;
use crate::exceptions::{Raises, is_float, raises};
use crate::isl::{Map, Set};
use crate::llvm::{Instruction, Loop, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct StatementId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ArrayId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct LoopId(pub usize);

/// A node of one statement's tree. Operands come before their users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(pub usize);

pub struct Scop<'c> {
    pub polyhedra: Polyhedra<'c>,
    /// What each `ParameterId` stands for.
    pub parameters: Vec<Parameter>,
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement<'c>>,
    pub assumptions: Assumptions<'c>,
    /// Pairs of arrays, one of them written, that alias analysis cannot separate.
    pub may_overlap: Vec<[ArrayId; 2]>,
    /// The bytes that padding tests keep the accesses to some arrays within.
    pub padded: Vec<(ArrayId, Interval)>,
    /// What is loaded or computed once, before the SCoP. Each comes after those that it needs.
    pub preloads: Vec<Preload>,
    /// Each with the domain where it is used.
    pub uniforms: Vec<(Uniform, Set<'c>)>,
    pub results: Vec<LiveOut>,
    /// Whether it has a call or a loop that may never end.
    pub may_stall: bool,
    /// The first thing that the model only approximates.
    pub imprecision: Option<Rejection>,
}

#[derive(Clone, PartialEq)]
pub enum Node {
    /// A constant, or a value that is available before the SCoP.
    Invariant(Value),
    /// An induction variable, recomputed from the counters.
    Index(Expr, Type),
    /// One of the statement's `reads`.
    Read(usize),
    /// A copy of an instruction. What it does to memory is among the statement's `touches`.
    Operation(Instruction, Vec<NodeId>),
    /// A pointer, and the bytes to add to it.
    Offset([NodeId; 2]),
    /// A copy of a subregion, with its inputs. Its value is a struct of its outputs.
    Subregion(Rc<Enclosed>, Vec<NodeId>),
    Field(NodeId, usize, Type),
    Not(NodeId),
    /// `test ? a : b`, which evaluates only one of the two.
    Choice {
        operands: [NodeId; 3],
        /// Whether the test can hold only if `b` is a NaN.
        repairs_nan: bool,
    },
    /// `a && b` or `a || b`. The second is evaluated only if the first does not decide.
    ShortCircuit {
        is_and: bool,
        operands: [NodeId; 2],
    },
}

/// `if (guard) write = value`, for each point of the domain.
#[derive(Clone)]
pub struct Statement<'c> {
    /// The loops around it, from the outermost. Each has a dimension in the domain.
    pub loops: Vec<LoopId>,
    pub domain: Set<'c>,
    pub nodes: Vec<Node>,
    pub reads: Vec<Access>,
    /// Set in a region of branches on data. The domain then covers all that may run.
    pub guard: Option<NodeId>,
    pub value: NodeId,
    pub write: Access,
    /// The accesses that copied instructions make through their own pointers.
    pub touches: Vec<Access>,
    pub uses: Vec<Use>,
    pub forwarded: Forwarded,
    /// For the few instances near some padding: the test on the counters that its guard starts with.
    pub border: Option<NodeId>,
    /// The instruction whose line it has.
    pub source: Option<Instruction>,
    /// Set if its counters are no longer the source's.
    pub origin: Option<reindexing::Origin>,
}

/// A value that code after the SCoP uses.
pub enum LiveOut {
    /// An instruction of the region, whose last value is left in a scalar.
    Value(Instruction, ArrayId),
    /// A phi of the exit block that tells the region's exiting edges apart.
    Phi(Instruction, ArrayId),
    /// An instruction of the region that can as well run before it.
    Hoisted(Instruction),
}

impl LiveOut {
    pub fn scalar(&self) -> Option<ArrayId> {
        match *self {
            Self::Value(_, scalar) | Self::Phi(_, scalar) => Some(scalar),
            Self::Hoisted(_) => None,
        }
    }
}

impl Node {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Invariant(_) | Self::Index(..) | Self::Read(_) => &[],
            Self::Operation(_, operands) | Self::Subregion(_, operands) => operands,
            Self::Not(operand) | Self::Field(operand, ..) => std::slice::from_ref(operand),
            Self::ShortCircuit { operands, .. } | Self::Offset(operands) => operands,
            Self::Choice { operands, .. } => operands,
        }
    }

    fn operands_mut(&mut self) -> &mut [NodeId] {
        match self {
            Self::Invariant(_) | Self::Index(..) | Self::Read(_) => &mut [],
            Self::Operation(_, operands) | Self::Subregion(_, operands) => operands,
            Self::Not(operand) | Self::Field(operand, ..) => std::slice::from_mut(operand),
            Self::ShortCircuit { operands, .. } | Self::Offset(operands) => operands,
            Self::Choice { operands, .. } => operands,
        }
    }

    /// The operands of its vector form, which lets a NaN through and does not repair it.
    pub fn fast_operands(&self) -> &[NodeId] {
        match self {
            Self::Choice { operands, repairs_nan: true } => &operands[2..],
            _ => self.operands(),
        }
    }
}

impl Statement<'_> {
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

    /// The same, and then the touches.
    pub fn all_accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses().chain(&self.touches)
    }

    pub fn writes(&self, array: ArrayId) -> bool {
        self.all_accesses().any(|access| access.array == array && access.writes())
    }

    /// The read of the very element that the statement writes.
    pub fn accumulator(&self) -> Option<usize> {
        let Access { array, subscripts, ty, .. } = &self.write;
        self.reads
            .iter()
            .position(|read| (&read.array, &read.subscripts, &read.ty) == (array, subscripts, ty))
    }

    /// The reads below some nodes, without those that are only at or below the `leaves`.
    pub fn reads_of(&self, roots: &[NodeId], leaves: &[NodeId]) -> Vec<usize> {
        let (mut needed, mut reads) = (roots.to_vec(), Vec::new());
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if needed.contains(&NodeId(index)) && !leaves.contains(&NodeId(index)) {
                needed.extend(node.operands());
                reads.extend(if let Node::Read(read) = node { Some(read) } else { None });
            }
        }
        reads
    }

    /// The type of a node of the value's tree.
    pub fn type_of(&self, id: NodeId) -> Type {
        match self.node(id) {
            Node::Invariant(value) => value.ty(),
            Node::Index(_, ty) | Node::Field(.., ty) => *ty,
            Node::Subregion(enclosed, _) => enclosed.ty,
            Node::Read(read) => self.reads[*read].ty,
            Node::Operation(instruction, _) => value_type(*instruction),
            Node::Not(operand)
            | Node::Choice { operands: [.., operand], .. }
            | Node::Offset([operand, _])
            | Node::ShortCircuit { operands: [operand, _], .. } => self.type_of(*operand),
        }
    }
}

/// An instruction without a value gets a dummy one, so that every statement has one to write.
pub fn value_type(instruction: Instruction) -> Type {
    match instruction.ty().is_void() {
        true => instruction.block().function().module().integer_type(1),
        false => instruction.ty(),
    }
}

/// The number of outer loops that two places share.
pub fn common_depth(a: &[LoopId], b: &[LoopId]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl<'c> Scop<'c> {
    pub fn statement(&self, id: StatementId) -> &Statement<'c> {
        &self.statements[id.0]
    }

    pub fn statement_ids(&self) -> impl Iterator<Item = StatementId> + use<> {
        (0..self.statements.len()).map(StatementId)
    }

    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId)
    }

    pub fn accesses_to(&self, array: ArrayId) -> impl Iterator<Item = (StatementId, &Access)> {
        let all = self
            .statement_ids()
            .flat_map(|id| self.statement(id).all_accesses().map(move |access| (id, access)));
        all.filter(move |(_, access)| access.array == array)
    }

    /// Whether any operation may raise a floating-point exception.
    pub fn may_raise(&self) -> bool {
        let may_raise = |each: &Instruction| {
            raises(*each) != Raises::Never || each.is_call() && is_float(each.ty())
        };
        self.statements.iter().flat_map(|statement| &statement.nodes).any(|node| match node {
            Node::Operation(instruction, _) => may_raise(instruction),
            Node::Subregion(enclosed, _) => enclosed.copied.iter().any(may_raise),
            _ => false,
        })
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.statements.iter().any(|statement| statement.writes(array))
    }

    /// Whether the order of the accesses to an array matters.
    pub fn is_ordered(&self, array: ArrayId) -> bool {
        self.is_written(array)
            && !matches!(self.array(array).storage, Storage::Errno { commutes: true })
    }

    /// Whether an instruction reaches the array through a pointer of its own.
    pub fn is_touched(&self, array: ArrayId) -> bool {
        self.statements
            .iter()
            .flat_map(|statement| &statement.touches)
            .any(|touch| touch.array == array)
    }

    /// The distance in bytes from an array's base, for an access to memory.
    pub fn offset(&self, access: &Access) -> Option<Expr> {
        self.bytes(access).map(|bytes| bytes.first)
    }

    /// Where in its table the row of an access is, if that is known.
    pub fn entry(&self, access: &Access) -> Option<Expr> {
        let is_known =
            self.array(access.array).has_rows() && matches!(access.extent, Extent::Elements(_));
        is_known.then(|| access.subscripts[0].clone())
    }

    pub fn arrays_with_rows(&self) -> Vec<ArrayId> {
        let is_used = |&array: &ArrayId| {
            self.accesses_to(array).any(|(_, access)| self.entry(access).is_some())
        };
        self.array_ids().filter(is_used).collect()
    }

    /// The first and the last byte of an access, where they are known.
    pub fn bytes(&self, access: &Access) -> Option<Interval> {
        access.bytes(self.array(access.array))
    }

    /// The map from a statement's instances to the elements of a written array.
    pub fn relation(&self, statement: &Statement<'c>, access: &Access) -> Map<'c> {
        access.relation(&self.polyhedra, &statement.domain, statement.depth())
    }
}
