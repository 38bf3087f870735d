//! What the scheduler knows of a SCoP: plain numbers, with no LLVM and no isl in them.

use super::tuning::{self, NOMINAL_SIZE};
use crate::isl::{Dim, Result, Set};
use crate::llvm::{Instruction, Module, Opcode, Type};
use crate::loops::dependences::{self, Dependence};
use crate::loops::expr::{Atom, Expr};
use crate::loops::model::{
    Access, Array, ArrayId, LoopId, Node, NodeId, Scop, Statement, StatementId, Storage,
};
use crate::options::Options;

/// A set of counters, by depth.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Dims(u32);

impl Dims {
    pub fn has(self, dim: usize) -> bool {
        self.0 >> dim & 1 == 1
    }

    pub fn with(self, dim: usize) -> Self {
        Self(self.0 | 1 << dim)
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn of(exprs: &[Expr], depth: usize) -> Self {
        let is_used = |&dim: &usize| exprs.iter().any(|expr| expr.mentions(&Atom::Counter(dim)));
        (0..depth).filter(is_used).fold(Self::default(), Self::with)
    }
}

pub struct Profile {
    pub statements: Vec<Work>,
    pub scalars: Vec<Scalar>,
    pub dependences: Vec<Dependence>,
}

pub struct Scalar {
    pub id: ArrayId,
    pub private: usize,
    pub bytes: i64,
    pub users: Vec<StatementId>,
}

/// One statement.
pub struct Work {
    pub loops: Vec<LoopId>,
    /// The most iterations that each loop can have, up to `NOMINAL_SIZE`.
    pub trips: Vec<f64>,
    /// In the order of the statement's accesses, so the write is last.
    pub streams: Vec<Stream>,
    /// In the order of the statement's nodes.
    pub steps: Vec<Step>,
    pub value: NodeId,
    /// Cycles from a read of the written array to the value.
    pub latency: f64,
    /// Whether LLVM may reorder the accumulation, and so vectorize it.
    pub is_reduction: bool,
    /// Whether all its operations have a vector form that cannot trap.
    pub has_vector_form: bool,
    /// Whether it also accumulates, unguarded, over a convex domain.
    pub suits_kernels: bool,
    /// The accesses that it makes through pointers of its own.
    pub touches: usize,
    /// Whether the cost model leaves it out.
    pub is_ignored: bool,
}

/// One access.
#[derive(Clone)]
pub struct Stream {
    pub array: ArrayId,
    pub bytes: f64,
    pub varies: Dims,
    /// Bytes for a step of each counter, with nominal sizes. `None` for a scalar.
    pub strides: Option<Vec<f64>>,
}

/// One node.
pub struct Step {
    pub operands: Vec<NodeId>,
    pub read: Option<usize>,
    pub varies: Dims,
    /// Cycles of throughput.
    pub cycles: f64,
    pub bytes: i64,
    /// Whether a vector of its values can be stored as an array of them.
    pub is_storable: bool,
    pub reads_memory: bool,
    pub reads_accumulator: bool,
}

impl Profile {
    pub fn of(scop: &Scop, module: Module, options: &Options) -> Result<Self> {
        let statements =
            scop.statements.iter().map(|statement| Work::of(scop, module, statement, options));
        let scalar = |(index, array): (usize, &Array)| {
            let (id, &Storage::Scalar { ty, private, .. }) = (ArrayId(index), &array.storage)
            else {
                return None;
            };
            let uses = |user: &StatementId| {
                scop.statement(*user).accesses().any(|access| access.array == id)
            };
            Some(Scalar {
                id,
                private,
                bytes: module.size_of(ty),
                users: scop.statement_ids().filter(uses).collect(),
            })
        };
        Ok(Self {
            statements: statements.collect::<Result<_>>()?,
            scalars: scop.arrays.iter().enumerate().filter_map(scalar).collect(),
            dependences: dependences::of(scop)?,
        })
    }

    pub fn work(&self, id: StatementId) -> &Work {
        &self.statements[id.0]
    }
}

impl Work {
    fn of<'c>(
        scop: &Scop<'c>,
        module: Module,
        statement: &Statement<'c>,
        options: &Options,
    ) -> Result<Self> {
        let streams: Vec<Stream> = statement
            .accesses()
            .map(|access| Stream::of(scop, module, statement, access))
            .collect();
        let (mut steps, mut latencies) = (Vec::<Step>::new(), Vec::<Option<f64>>::new());
        for (index, node) in statement.nodes.iter().enumerate() {
            let ty = statement.type_of(NodeId(index));
            let operands = || node.operands().iter().map(|operand| &steps[operand.0]);
            let (read, own, (cycles, latency)) = match node {
                Node::Read(read) => (Some(*read), streams[*read].varies, (0.0, 0.0)),
                Node::Index(expr, _) => {
                    (None, Dims::of(std::slice::from_ref(expr), statement.depth()), tuning::SIMPLE)
                }
                Node::Operation(instruction, _) => {
                    (None, Dims::default(), tuning::timing(*instruction))
                }
                Node::Subregion(enclosed, _) => {
                    let cycles = tuning::subregion_cycles(enclosed);
                    (
                        None,
                        (0..statement.depth()).fold(Dims::default(), Dims::with),
                        (cycles, cycles),
                    )
                }
                _ => (None, Dims::default(), (0.0, 0.0)),
            };
            let starts_chain =
                read.is_some_and(|read| statement.reads[read].array == statement.write.array);
            let before =
                node.operands().iter().filter_map(|operand| latencies[operand.0]).reduce(f64::max);
            latencies.push(before.or(starts_chain.then_some(0.0)).map(|before| before + latency));
            steps.push(Step {
                operands: node.operands().to_vec(),
                read,
                varies: operands().fold(own, |dims, operand| dims.union(operand.varies)),
                cycles,
                bytes: module.size_of(ty),
                is_storable: is_lane_type(ty) && ty.integer_bits() != Some(1),
                reads_memory: read.is_some() || operands().any(|operand| operand.reads_memory),
                reads_accumulator: read.is_some() && read == statement.accumulator()
                    || operands().any(|operand| operand.reads_accumulator),
            });
        }

        let has_vector_form = statement.touches.is_empty()
            && widened(statement).all(|id| has_vector_form(statement, id));
        let accumulates = statement.guard.is_none()
            && steps[statement.value.0].reads_accumulator
            && steps[statement.value.0].is_storable;
        let trips = (0..statement.depth()).map(|dim| trips(scop, statement, dim, options.force));
        let is_errno =
            |touch: &&Access| matches!(scop.array(touch.array).storage, Storage::Errno { .. });
        let writes_scalar =
            matches!(scop.array(statement.write.array).storage, Storage::Scalar { .. });
        Ok(Self {
            loops: statement.loops.clone(),
            trips: trips.collect::<Result<_>>()?,
            latency: latencies[statement.value.0].unwrap_or(0.0),
            is_reduction: is_reduction(statement),
            suits_kernels: has_vector_form && accumulates && is_simple_polyhedron(scop, statement)?,
            has_vector_form,
            touches: statement.touches.iter().filter(|touch| !is_errno(touch)).count(),
            is_ignored: options.unprofitable_scalars && writes_scalar,
            value: statement.value,
            streams,
            steps,
        })
    }

    pub fn write(&self) -> &Stream {
        self.streams.last().expect("a statement writes")
    }
}

impl Stream {
    fn of(scop: &Scop, module: Module, statement: &Statement, access: &Access) -> Self {
        /// A step long enough to average out a division.
        const STEP: i128 = 12;
        let strides = scop.offset(access).map(|offset| {
            let at = |moved: Option<usize>| {
                let nominal = |atom: &Atom| match atom {
                    Atom::Parameter(_) => Some((NOMINAL_SIZE as i128).into()),
                    Atom::Counter(dim) => {
                        Some((if moved == Some(*dim) { 2 * STEP } else { STEP }).into())
                    }
                    _ => None,
                };
                offset.replace(&nominal).as_constant().expect("no atom is left")
            };
            (0..statement.depth())
                .map(|dim| (at(Some(dim)) - at(None)) as f64 / STEP as f64)
                .collect()
        });
        let varies = Dims::of(&access.subscripts, statement.depth());
        Self { array: access.array, bytes: module.size_of(access.ty) as f64, varies, strides }
    }
}

/// The greatest distance between two instances that differ in this counter and in no outer one.
/// With `any_size`, loops of constant length count as long ones.
fn trips<'c>(
    scop: &Scop<'c>,
    statement: &Statement<'c>,
    dim: usize,
    any_size: bool,
) -> Result<f64> {
    let domain = scop
        .assumptions
        .facts
        .iter()
        .cloned()
        .fold(statement.domain.clone(), Set::intersect_parameters);
    let outer = domain.project_out(Dim::Out, dim + 1, statement.depth() - dim - 1);
    let distances = outer.clone().pair_with(outer).with_equal_prefix(dim).deltas();
    Ok(match distances.greatest(dim).finite()? {
        Some(distance) if distance == 0 || !any_size => (distance as f64 + 1.0).min(NOMINAL_SIZE),
        _ => NOMINAL_SIZE,
    })
}

/// Unit coefficients keep the domain's projections free of strides.
fn is_simple_polyhedron<'c>(scop: &Scop<'c>, statement: &Statement<'c>) -> Result<bool> {
    let is_simple = |bound: &Expr| {
        bound.split().1.values().flat_map(Expr::terms).all(|(_, factor)| factor.abs() == 1)
    };
    Ok(scop
        .polyhedra
        .inequalities(&statement.domain)?
        .is_some_and(|bounds| bounds.iter().all(is_simple)))
}

fn is_lane_type(ty: Type) -> bool {
    ty.is_float_or_double() || matches!(ty.integer_bits(), Some(1 | 8 | 16 | 32 | 64))
}

/// The nodes that a vector form would widen. The others are invariant, and stay as they are.
fn widened(statement: &Statement) -> impl Iterator<Item = NodeId> {
    let mut is_fixed = Vec::<bool>::new();
    for node in &statement.nodes {
        is_fixed.push(match node {
            Node::Operation(instruction, operands) => {
                instruction.is_speculatable() && operands.iter().all(|operand| is_fixed[operand.0])
            }
            _ => matches!(node, Node::Invariant(_)),
        });
    }
    let varying = statement.nodes.iter().enumerate().filter(move |(index, _)| !is_fixed[*index]);
    varying.map(|(index, _)| NodeId(index))
}

/// Lanes outside the domain compute on garbage, so no operation may trap.
fn has_vector_form(statement: &Statement, id: NodeId) -> bool {
    use Opcode::*;
    let is_widenable = |instruction: Instruction, operands: &[NodeId]| match instruction.opcode() {
        Call => {
            let is_fixed =
                |operand: &NodeId| matches!(statement.node(*operand), Node::Invariant(_));
            instruction.is_lanewise_intrinsic()
                && instruction.is_speculatable()
                && operands.iter().enumerate().all(|(index, operand)| {
                    !instruction.operand_stays_scalar(index) || is_fixed(operand)
                })
        }
        UDiv | SDiv | URem | SRem => {
            instruction.operand(1).as_integer().is_some_and(|divisor| divisor > 0)
        }
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FNeg | FAdd | FSub | FMul | FDiv
        | Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp | BitCast
        | ICmp | FCmp | Select => true,
        _ => false,
    };
    let operands = statement.node(id).operands().iter().copied();
    operands.chain([id]).all(|each| is_lane_type(statement.type_of(each)))
        && match statement.node(id) {
            Node::Operation(instruction, operands) => is_widenable(*instruction, operands),
            Node::Subregion(..) | Node::Field(..) => false,
            _ => true,
        }
}

fn is_reduction(statement: &Statement) -> bool {
    use Opcode::*;
    let Node::Operation(root, operands) = statement.node(statement.value) else { return false };
    let is_accumulator = |operand: &NodeId| matches!(statement.node(*operand), Node::Read(read) if Some(*read) == statement.accumulator());
    let is_associative = match root.ty().integer_bits() {
        Some(_) => matches!(root.opcode(), Add | Sub | Mul | And | Or | Xor | Call),
        None => root.allows_reassociation(),
    };
    is_associative && operands.iter().any(is_accumulator)
}
