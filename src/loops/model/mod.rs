//! The polyhedral model of a region: a SCoP.
//!
//! A statement is one store with the whole tree of operations that computes its value. Scalars that
//! cannot be part of such a tree, phis above all, become arrays of their own. The model is exact
//! under its assumptions, which the program tests before it runs the new version.

mod assumptions;
mod demotion;
mod domains;
mod evolution;
mod forward;
mod invariants;
mod memory;
mod print;

mod shapes;
mod statements;

pub use assumptions::{Assumptions, Obligation};
pub use invariants::Invariants;

use super::detect::{Region, is_passed_alike};
use super::expr::Expr;
use super::polyhedra::Polyhedra;
use super::rejection::{Reason, Result};
use crate::isl::{Context, Map, Set};
use crate::llvm::{Analyses, Instruction, Loop, LoopForest, Module, Type, Value};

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
    /// The integer that each `ParameterId` stands for, taken as signed.
    pub parameters: Vec<Value>,
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement<'c>>,
    pub assumptions: Assumptions<'c>,
    /// Pairs of arrays in memory, one of them written, that alias analysis cannot separate.
    pub may_overlap: Vec<[ArrayId; 2]>,
    pub results: Vec<LiveOut>,
}

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    /// An element is at `base + Σ stride × subscript`, in bytes.
    Memory { base: Value, strides: Vec<Expr> },
    /// An SSA value. It is set anew in each iteration of its `private` outer loops, whose counters
    /// are its subscripts. The schedule decides how many copies it really needs.
    Scalar { kind: ScalarKind, ty: Type, private: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScalarKind {
    Value,
    Phi,
    /// A phi in the block after the SCoP.
    ExitPhi,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    MustWrite,
    /// A write under a condition on data.
    MayWrite,
}

#[derive(Clone, PartialEq)]
pub struct Access {
    pub array: ArrayId,
    pub kind: AccessKind,
    /// Affine, if the SCoP writes the array.
    pub subscripts: Vec<Expr>,
    pub ty: Type,
    /// `None` for a scalar.
    pub alignment: Option<u32>,
}

#[derive(Clone, PartialEq)]
pub enum Node {
    /// A constant, or a value that is available before the SCoP.
    Invariant(Value),
    /// An induction variable, recomputed from the counters.
    Index(Expr, Type),
    /// One of the statement's `reads`.
    Read(usize),
    /// A copy of a pure instruction.
    Operation(Instruction, Vec<NodeId>),
    Not(NodeId),
    /// `a && b` or `a || b`. The second is evaluated only if the first does not decide.
    ShortCircuit {
        is_and: bool,
        operands: [NodeId; 2],
    },
}

/// `if (guard) write = value`, for each point of the domain.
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

impl Node {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Invariant(_) | Self::Index(..) | Self::Read(_) => &[],
            Self::Operation(_, operands) => operands,
            Self::Not(operand) => std::slice::from_ref(operand),
            Self::ShortCircuit { operands, .. } => operands,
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
            Node::Index(_, ty) => *ty,
            Node::Read(read) => self.reads[*read].ty,
            Node::Operation(instruction, _) => instruction.ty(),
            Node::Not(operand) | Node::ShortCircuit { operands: [operand, _], .. } => {
                self.type_of(*operand)
            }
        }
    }
}

/// The number of outer loops that two places share.
pub fn common_depth(a: &[LoopId], b: &[LoopId]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl<'c> Scop<'c> {
    pub fn build(
        context: &'c Context,
        analyses: Analyses,
        forest: &LoopForest,
        region: &Region,
    ) -> Result<Self> {
        let polyhedra = Polyhedra::new(context);
        let invariants = Invariants::new(analyses, region);
        let evolution = evolution::Evolution::new(forest, region, &invariants);
        let mut obligations = assumptions::Obligations::default();

        let places = domains::Places::build(&polyhedra, &evolution, region, &mut obligations)?;
        let memory = memory::Memory::build(&polyhedra, &evolution, &places, region)?;
        let built =
            statements::build(&polyhedra, &evolution, &places, &memory, region, &mut obligations)?;
        if built.statements.is_empty() {
            return Err(Reason::NoEffect.into());
        }

        let parameters = evolution.into_parameters();
        let assumptions = obligations.discharge(&polyhedra, &invariants, &parameters)?;
        check_interface(analyses.function.module(), &built)?;
        let may_overlap = memory::may_overlap(analyses, &built.arrays, &built.statements);
        let statements::Built { arrays, statements, results } = built;
        let loops = places.loops;
        Ok(Self {
            polyhedra,
            parameters,
            loops,
            arrays,
            statements,
            assumptions,
            may_overlap,
            results,
        })
    }

    pub fn statement(&self, id: StatementId) -> &Statement<'c> {
        &self.statements[id.0]
    }

    pub fn statement_ids(&self) -> impl Iterator<Item = StatementId> + use<> {
        (0..self.statements.len()).map(StatementId)
    }

    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.statements.iter().any(|statement| statement.write.array == array)
    }

    /// The distance in bytes from an array's base, for an access to memory.
    pub fn offset(&self, access: &Access) -> Option<Expr> {
        let Storage::Memory { strides, .. } = &self.array(access.array).storage else {
            return None;
        };
        Some(strides.iter().zip(&access.subscripts).map(|(s, i)| s.clone() * i.clone()).sum())
    }

    /// The map from a statement's instances to the elements of a written array.
    pub fn relation(&self, statement: &Statement<'c>, access: &Access) -> Map<'c> {
        self.polyhedra.map(&statement.domain, statement.depth(), &access.subscripts)
    }
}

/// The new version gets its inputs and gives its results in registers.
fn check_interface(module: Module, built: &statements::Built) -> Result<()> {
    let input = |node: &Node| match node {
        Node::Invariant(value) if !value.is_literal() => Some(value.ty()),
        _ => None,
    };
    let result = |live_out: &LiveOut| match live_out {
        LiveOut::Value(instruction, _) | LiveOut::Phi(instruction, _) => Some(instruction.ty()),
        LiveOut::Hoisted(_) => None,
    };
    let inputs = built.statements.iter().flat_map(|statement| &statement.nodes).filter_map(input);
    if inputs.chain(built.results.iter().filter_map(result)).all(|ty| is_passed_alike(module, ty)) {
        return Ok(());
    }
    Err(Reason::UnsupportedInstruction("a wide vector that enters or leaves the nest".into())
        .into())
}
