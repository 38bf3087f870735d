//! What one instance of a piece computes and accesses.

use super::tuning::{self, NOMINAL_SIZE, WINDOW};
use crate::loops::ir::expr::{Atom, Expr, ParameterId};
use crate::loops::ir::{
    Access, ArrayId, Band, Body, Index, Level, Node, NodeId, OperationKind, Scop, StatementId,
};

/// A set of coordinates.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Dims(u32);

impl Dims {
    pub fn has(self, dim: usize) -> bool {
        self.0 >> dim & 1 == 1
    }

    pub fn with(self, dim: usize) -> Self {
        Self(self.0 | 1 << dim)
    }

    pub fn of(exprs: &[Expr], depth: usize) -> Self {
        (0..depth)
            .filter(|&dim| exprs.iter().any(|expr| expr.mentions(&Atom::Counter(dim))))
            .collect()
    }
}

impl FromIterator<usize> for Dims {
    fn from_iter<I: IntoIterator<Item = usize>>(dims: I) -> Self {
        dims.into_iter().fold(Self::default(), Self::with)
    }
}

pub struct Work {
    pub statement: StatementId,
    /// The loops in the source.
    pub source_depth: usize,
    /// The same for the pieces that run in the same instances, and so may share values.
    pub family: usize,
    pub indices: Vec<Index>,
    pub loops: Vec<usize>,
    /// The most iterations that each loop can have, up to `NOMINAL_SIZE`.
    pub trips: Vec<f64>,
    /// The loops whose length is known only at run time.
    pub unknown: Dims,
    /// The outer coordinate that fixes the innermost. Whichever has its loop first makes the trips.
    pub tie: Option<usize>,
    pub reads: Vec<Stream>,
    pub writes: Vec<Stream>,
    /// In the order of the body's nodes.
    pub steps: Vec<Step>,
    /// Of the last store.
    pub value: NodeId,
    /// Cycles from a read of a written array to a stored value.
    pub latency: f64,
    /// Whether LLVM may reorder the accumulation, and so vectorize it.
    pub is_reduction: bool,
    /// The coordinates that number blocks, and are none of the source's.
    pub blocks: Vec<usize>,
    /// Whether a strip of its instances can run in the lanes of a vector.
    pub suits_lanes: bool,
    /// Whether they can even though each row needs the one before it.
    pub is_wavefront: bool,
    /// Whether all its operations have a vector form that cannot trap.
    pub has_vector_form: bool,
    /// The coordinates that a kernel may take, if it accumulates, unguarded, over a convex domain.
    pub kernel_dims: Dims,
    /// Apart from lookups in arrays that nothing writes.
    pub has_opaque_accesses: bool,
    /// The opaque accesses to memory that may follow the counters.
    pub opaque_streams: usize,
    pub is_bound_to_thread: bool,
    /// Whether the cost model leaves it out.
    pub is_ignored: bool,
}

/// One access.
#[derive(Clone)]
pub struct Stream {
    pub array: ArrayId,
    pub bytes: f64,
    /// Its place in the cell that its shortest stride steps over, as for the field of a struct.
    pub field: f64,
    pub varies: Dims,
    /// The coordinates that it follows only piece by piece, as under a clamp.
    pub bends: Dims,
    /// Bytes for a step of each coordinate, with nominal sizes. `None` for a scalar.
    pub strides: Option<Vec<f64>>,
}

/// One node.
pub struct Step {
    /// Its number in the whole statement.
    pub origin: NodeId,
    pub operands: Vec<NodeId>,
    pub read: Option<usize>,
    pub varies: Dims,
    /// Cycles of throughput.
    pub cycles: f64,
    /// Cycles from a read of a written array to its value.
    pub chain: Option<f64>,
    pub bytes: i64,
    /// Whether a vector of its values can be stored as an array of them.
    pub is_storable: bool,
    pub reads_memory: bool,
    /// Whether it has a read that needs a mask of its own, which packing has not.
    pub is_padded: bool,
    pub reads_accumulator: bool,
}

impl Work {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    pub fn level(&self, band: &Band) -> Level {
        Level::of(band, &self.indices).expect("the band is around the piece")
    }

    /// The trips of a loop inside those of the `fixed` coordinates.
    pub fn trips_inside(&self, dim: usize, fixed: Dims) -> f64 {
        let last = self.depth() - 1;
        match self.tie {
            Some(outer) if dim == outer && fixed.has(last) => 1.0,
            Some(outer) if dim == last && !fixed.has(outer) => self.trips[outer],
            _ => self.trips[dim],
        }
    }

    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.reads.iter().chain(&self.writes)
    }

    /// Whether each store goes to another place in each iteration of a loop.
    pub fn writes_move(&self, dim: usize) -> bool {
        self.writes.iter().all(|write| write.varies.has(dim))
    }
}

pub fn steps(body: &Body, depth: usize, reads: &[Stream]) -> Vec<Step> {
    let mut is_accumulator = vec![false; reads.len()];
    body.stores
        .iter()
        .filter_map(|store| body.accumulator(store))
        .for_each(|read| is_accumulator[read] = true);
    let mut steps = Vec::<Step>::new();
    for (index, node) in body.nodes.iter().enumerate() {
        let (ty, operands) = (body.type_of(NodeId(index)), || {
            node.fast_operands().iter().map(|each| &steps[each.0])
        });
        let (read, own, (cycles, latency)) = match node {
            Node::Read(read) => (Some(*read), reads[*read].varies, (0.0, 0.0)),
            Node::Index(expr, _) => {
                (None, Dims::of(std::slice::from_ref(expr), depth), tuning::SIMPLE)
            }
            Node::Operation(operation, _) => (None, Dims::default(), tuning::timing(operation)),
            Node::Subregion(operation, _) => {
                (None, (0..depth).collect(), tuning::timing(operation))
            }
            _ => (None, Dims::default(), (0.0, 0.0)),
        };
        let starts_chain =
            read.is_some_and(|read| body.writes().any(|write| write.array == reads[read].array));
        let before = operands().filter_map(|operand| operand.chain).reduce(f64::max);
        steps.push(Step {
            origin: body.origins[index],
            operands: node.fast_operands().to_vec(),
            read,
            varies: operands().fold(own, |dims, operand| Dims(dims.0 | operand.varies.0)),
            cycles,
            chain: before.or(starts_chain.then_some(0.0)).map(|before| before + latency),
            bytes: ty.bytes,
            is_storable: ty.is_number(),
            is_padded: read.is_some_and(|read| !body.reads[read].only_if.is_empty())
                || operands().any(|each| each.is_padded),
            reads_memory: read.is_some() || operands().any(|operand| operand.reads_memory),
            reads_accumulator: read.is_some_and(|read| is_accumulator[read])
                || operands().any(|each| each.reads_accumulator),
        });
    }
    steps
}

/// The loads whose addresses follow from data alone. No order of the loops suits those better than
/// another.
pub fn lookups(body: &Body) -> usize {
    let (mut has_counter, mut count) = (Vec::<bool>::new(), 0);
    for node in &body.nodes {
        let has = matches!(node, Node::Index(..))
            || node.operands().iter().any(|each| has_counter[each.0]);
        count += usize::from(
            !has && matches!(node, Node::Operation(each, _) if matches!(each.kind, OperationKind::Lookup)),
        );
        has_counter.push(has);
    }
    count
}

impl Stream {
    /// The parameters that are the `widths` of windows are taken to be small.
    pub fn of(scop: &Scop, access: &Access, depth: usize, widths: &[ParameterId]) -> Self {
        /// A step long enough to average out a division.
        const STEP: i128 = 12;
        // Rows are taken to follow each other.
        let rows = scop.entry(access).unwrap_or_default() * (NOMINAL_SIZE as i128);
        let offset = scop.offset(access);
        let start = offset.as_ref().map_or(0.0, |offset| offset.constant_term() as f64);
        let strides: Option<Vec<f64>> = offset.map(|offset| {
            let offset = offset + rows;
            let at = |moved: Option<usize>| {
                offset.evaluate(&|atom| match atom {
                    Atom::Counter(dim) if moved == Some(*dim) => 2 * STEP,
                    Atom::Counter(_) => STEP,
                    Atom::Parameter(id) if widths.contains(id) => WINDOW as i128,
                    _ => NOMINAL_SIZE as i128,
                })
            };
            (0..depth).map(|dim| (at(Some(dim)) - at(None)) as f64 / STEP as f64).collect()
        });
        let is_bent = |&dim: &usize| {
            access
                .subscripts
                .iter()
                .any(|each| each.step(dim).is_none() && each.slope(&Atom::Counter(dim)).is_none())
        };
        let steps =
            strides.iter().flatten().map(|stride| stride.abs()).filter(|&stride| stride > 0.0);
        Self {
            field: steps.reduce(f64::min).map_or(0.0, |cell| start.rem_euclid(cell)),
            array: access.array,
            bytes: access.ty.bytes as f64,
            varies: Dims::of(&access.subscripts, depth),
            bends: (0..depth).filter(is_bent).collect(),
            strides,
        }
    }
}
