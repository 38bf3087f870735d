//! What the scheduler knows of a SCoP: plain numbers, with no LLVM and no isl in them.

use super::trips::{Trips, tie, trips, window_widths};
use super::tuning::{self, NOMINAL_SIZE, WINDOW};
use super::{skewing, widening};
use crate::isl::Result;
use crate::llvm::Module;
use crate::loops::dependences::{self, Dependence};
use crate::loops::expr::{Atom, Expr, ParameterId};
use crate::loops::model::{
    Access, Array, ArrayId, LoopId, Node, NodeId, Scop, Statement, StatementId, Storage,
};
use crate::loops::reductions::Reduction;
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

    pub fn of(exprs: &[Expr], depth: usize) -> Self {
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
    /// The loops whose length is known only at run time.
    pub unknown: Dims,
    /// The outer counter that fixes the innermost. Whichever has its loop first makes the trips.
    pub tie: Option<usize>,
    /// In the order of the statement's accesses, so the write is last.
    pub streams: Vec<Stream>,
    /// In the order of the statement's nodes.
    pub steps: Vec<Step>,
    pub value: NodeId,
    /// Cycles from a read of the written array to the value.
    pub latency: f64,
    /// Whether LLVM may reorder the accumulation, and so vectorize it.
    pub is_reduction: bool,
    /// The counters that number stages, and are none of the source's.
    pub stages: Vec<usize>,
    /// Whether a strip of its instances can run in the lanes of a vector.
    pub suits_lanes: bool,
    /// Whether they can even though each row needs the one before it.
    pub is_wavefront: bool,
    /// Whether all its operations have a vector form that cannot trap.
    pub has_vector_form: bool,
    /// The counters that a kernel may take, if it accumulates, unguarded, over a convex domain.
    pub kernel_dims: Dims,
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
    /// The counters that it follows only piece by piece, as under a clamp.
    pub bends: Dims,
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
    /// Whether it has a read that needs a mask of its own, which packing has not.
    pub is_padded: bool,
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
        let widths = window_widths(scop, statement)?;
        let streams: Vec<Stream> = statement
            .accesses()
            .map(|access| Stream::of(scop, module, statement, access, &widths))
            .collect();
        let (mut steps, mut latencies) = (Vec::<Step>::new(), Vec::<Option<f64>>::new());
        for (index, node) in statement.nodes.iter().enumerate() {
            let ty = statement.type_of(NodeId(index));
            let operands = || node.fast_operands().iter().map(|operand| &steps[operand.0]);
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
            let before = node
                .fast_operands()
                .iter()
                .filter_map(|operand| latencies[operand.0])
                .reduce(f64::max);
            latencies.push(before.or(starts_chain.then_some(0.0)).map(|before| before + latency));
            steps.push(Step {
                operands: node.fast_operands().to_vec(),
                read,
                varies: operands().fold(own, |dims, operand| dims.union(operand.varies)),
                cycles,
                bytes: module.size_of(ty),
                is_storable: widening::is_lane_type(ty) && ty.integer_bits() != Some(1),
                is_padded: read.is_some_and(|read| !statement.reads[read].only_if.is_empty())
                    || operands().any(|operand| operand.is_padded),
                reads_memory: read.is_some() || operands().any(|operand| operand.reads_memory),
                reads_accumulator: read.is_some() && read == statement.accumulator()
                    || operands().any(|operand| operand.reads_accumulator),
            });
        }

        let accumulates =
            steps[statement.value.0].reads_accumulator && steps[statement.value.0].is_storable;
        let is_candidate = accumulates && widening::suits_kernels(statement);
        let trips = (0..statement.depth()).map(|dim| trips(scop, statement, dim, options.force));
        let trips: Vec<Trips> = trips.collect::<Result<_>>()?;
        let is_errno =
            |touch: &&Access| matches!(scop.array(touch.array).storage, Storage::Errno { .. });
        let writes_scalar =
            matches!(scop.array(statement.write.array).storage, Storage::Scalar { .. });
        Ok(Self {
            loops: statement.loops.clone(),
            unknown: (0..trips.len())
                .filter(|&dim| !trips[dim].is_known)
                .fold(Dims::default(), Dims::with),
            tie: tie(scop, statement, &trips)?,
            trips: trips.iter().map(|each| each.count).collect(),
            latency: latencies[statement.value.0].unwrap_or(0.0),
            is_reduction: Reduction::of(statement).is_some(),
            stages: statement.stages().iter().map(|stage| stage.dim).collect(),
            is_wavefront: skewing::has_vector_lag(statement),
            suits_lanes: widening::suits_lanes(statement),
            kernel_dims: if is_candidate { simple_dims(scop, statement)? } else { Dims::default() },
            has_vector_form: widening::suits_vectorizer(statement),
            touches: statement.touches.iter().filter(|touch| !is_errno(touch)).count(),
            is_ignored: statement.border.is_some() || options.unprofitable_scalars && writes_scalar,
            value: statement.value,
            streams,
            steps,
        })
    }

    /// The trips of a loop inside those of the `fixed` counters.
    pub fn trips_inside(&self, dim: usize, fixed: Dims) -> f64 {
        let last = self.loops.len() - 1;
        match self.tie {
            Some(outer) if dim == outer && fixed.has(last) => 1.0,
            Some(outer) if dim == last && !fixed.has(outer) => self.trips[outer],
            _ => self.trips[dim],
        }
    }

    pub fn write(&self) -> &Stream {
        self.streams.last().expect("a statement writes")
    }
}

impl Stream {
    fn of(
        scop: &Scop,
        module: Module,
        statement: &Statement,
        access: &Access,
        widths: &[ParameterId],
    ) -> Self {
        /// A step long enough to average out a division.
        const STEP: i128 = 12;
        // Rows are taken to follow each other.
        let rows = scop.entry(access).unwrap_or_default() * (NOMINAL_SIZE as i128);
        let strides = scop.offset(access).map(|offset| {
            let offset = offset + rows;
            let at = |moved: Option<usize>| {
                let nominal = |atom: &Atom| match atom {
                    Atom::Parameter(id) if widths.contains(id) => Some((WINDOW as i128).into()),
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
        let is_bent = |&dim: &usize| {
            access.subscripts.iter().any(|each| each.slope(&Atom::Counter(dim)).is_none())
        };
        let bends = (0..statement.depth()).filter(is_bent).fold(Dims::default(), Dims::with);
        Self {
            bends,
            array: access.array,
            bytes: module.size_of(access.ty) as f64,
            varies,
            strides,
        }
    }
}

/// The counters with unit coefficients, which keep the domain's projections free of strides.
fn simple_dims<'c>(scop: &Scop<'c>, statement: &Statement<'c>) -> Result<Dims> {
    let Some(mut bounds) = scop.polyhedra.inequalities(&statement.domain)? else {
        return Ok(Dims::default());
    };
    bounds.extend(statement.reads.iter().flat_map(|read| read.only_if.clone()));
    let is_simple = |&dim: &usize| {
        let slopes = bounds.iter().map(|bound| bound.slope(&Atom::Counter(dim)));
        slopes.flatten().all(|slope| matches!(slope.as_constant(), Some(-1..=1)))
    };
    Ok((0..statement.depth()).filter(is_simple).fold(Dims::default(), Dims::with))
}
