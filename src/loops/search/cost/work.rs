//! What one instance of a piece computes and accesses.

use itertools::Itertools;

use super::shape::Shape;
use super::tuning::{self, NOMINAL_SIZE, WINDOW};
use crate::loops::ir::expr::{Atom, Expr, ParameterId};
use crate::loops::ir::{
    Access, ArrayId, Band, Body, Class, Index, Level, Node, NodeId, OperationKind, Scop,
    StatementId,
};

/// A set of coordinates.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Dims(u32);

impl Dims {
    pub fn has(self, dim: usize) -> bool {
        self.0 >> dim & 1 == 1
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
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

#[derive(Clone)]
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
    /// The same in terms of the parameters, once the profile is measured.
    pub lengths: Vec<Expr>,
    /// The loops with one end that follows an outer counter.
    pub slanted: Dims,
    /// The short loops that may end early, as the last of the source's own strips does.
    pub ragged: Dims,
    /// The loops over those strips.
    pub strips: Dims,
    /// The coordinates that its guard on data moves with, if it has one.
    pub guard: Option<Dims>,
    /// Whether it only hands to a later iteration what no iteration changes. LLVM vectorizes that.
    pub is_delay: bool,
    /// The loops whose length is known only at run time.
    pub unknown: Dims,
    /// The outer coordinate that fixes the innermost. Whichever has its loop first makes the trips.
    pub tie: Option<usize>,
    pub reads: Vec<Stream>,
    pub writes: Vec<Stream>,
    /// In the order of the body's nodes.
    pub steps: Vec<Step>,
    /// What each write stores.
    pub values: Vec<NodeId>,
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
    /// Whether the tiles at a kernel's edges can do without masks.
    pub suits_overlaps: bool,
    /// Whether its last strip can overlap the one before it.
    pub is_repeatable: bool,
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
    /// Its address at one point, with nominal sizes.
    pub start: f64,
    pub varies: Dims,
    /// The coordinates that it follows only piece by piece, as under a clamp.
    pub bends: Dims,
    /// Bytes for a step of each coordinate, with nominal sizes. `None` for a scalar.
    pub strides: Option<Vec<f64>>,
    /// The same for the shape at hand, which the code does not know.
    pub distances: Option<Vec<f64>>,
    /// Within its row, if it has rows.
    pub offset: Option<Expr>,
    /// Its place in a table of rows.
    pub entry: Option<Expr>,
    /// Whether only the instances that pass the guard make it.
    pub is_guarded: bool,
    /// The coordinates along which a choice on data decides whether it is made.
    pub chosen: Dims,
}

/// One node.
#[derive(Clone)]
pub struct Step {
    /// Its number in the whole statement.
    pub origin: NodeId,
    pub operands: Vec<NodeId>,
    pub read: Option<usize>,
    pub varies: Dims,
    /// Cycles of throughput.
    pub cycles: f64,
    pub latency: f64,
    /// Cycles from a read of a written array to its value.
    pub chain: Option<f64>,
    pub bytes: i64,
    /// Whether a vector of its values can be stored as an array of them.
    pub is_storable: bool,
    pub reads_memory: bool,
    /// Whether it has a read that needs a mask of its own, which packing has not.
    pub is_padded: bool,
    pub reads_accumulator: bool,
    /// Whether only the instances that pass the guard compute it.
    pub is_guarded: bool,
    /// Whether it only widens an integer, which a load can do.
    pub is_extension: bool,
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

    pub fn resize(&mut self, shape: &Shape) {
        for (dim, length) in
            self.lengths.iter().enumerate().filter(|own| own.1.as_constant().is_none())
        {
            let most = shape.value(length) as f64;
            // Above one, since even a loop of one iteration is there.
            self.trips[dim] =
                if self.slanted.has(dim) { (most + 1.0) / 2.0 } else { most }.max(1.001);
        }
        for stream in self.reads.iter_mut().chain(&mut self.writes) {
            stream.distances = stream.distances(&self.trips, &|atom| shape.atom(atom));
        }
    }

    /// Whether all iterations of a loop do the same to the same places.
    pub fn ignores(&self, dim: usize) -> bool {
        !self.steps.iter().any(|step| step.varies.has(dim))
            && !self.writes.iter().any(|write| write.varies.has(dim))
    }

    /// The reads that move along a strip, and not with the loop around it.
    pub fn kept_reads(&self, lane: usize, step: usize) -> impl Iterator<Item = &Stream> {
        self.reads.iter().filter(move |read| read.varies.has(lane) && !read.varies.has(step))
    }

    /// Whether a strip would keep several of those in registers, and needs no scalar remainder.
    pub fn keeps_operands(&self, lane: usize, step: usize) -> bool {
        self.is_repeatable && self.kept_reads(lane, step).count() >= tuning::KEPT_OPERANDS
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
    let guard = data_guard(body);
    let is_tested = Node::reached(&body.nodes, guard, |_, node| node.operands());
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
            latency,
            chain: before.or(starts_chain.then_some(0.0)).map(|before| before + latency),
            bytes: ty.bytes,
            is_guarded: guard.is_some() && !is_tested[index],
            is_extension: matches!(node, Node::Operation(_, own) if own.len() == 1)
                && ty.class == Class::Integer
                && operands().all(|own| own.read.is_some() && own.bytes < ty.bytes),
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

/// For each node, the coordinates along which a choice on data decides whether it is evaluated.
pub fn chosen(body: &Body, steps: &[Step]) -> Vec<Dims> {
    let always = body.always_evaluated(body.stores.iter().map(|store| store.value));
    let mut all = vec![Dims::default(); steps.len()];
    for (index, node) in body.nodes.iter().enumerate().rev() {
        let own = match node {
            Node::Choice { operands: [test, ..], repairs_nan: false }
                if steps[test.0].reads_memory =>
            {
                steps[test.0].varies
            }
            _ => Dims::default(),
        };
        for operand in steps[index].operands.iter().filter(|operand| !always[operand.0]) {
            all[operand.0].0 |= all[index].0 | own.0;
        }
    }
    all
}

/// The test on data that all of its stores are under.
pub fn data_guard(body: &Body) -> Option<NodeId> {
    let guard = body.stores.iter().map(|store| store.guard).all_equal_value().ok()??;
    (!body.reads_of(&[guard], &[]).is_empty()).then_some(guard)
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
        let offset = scop.offset(access);
        let start = offset.as_ref().map_or(0.0, |offset| offset.constant_term() as f64);
        let nominal = |atom: &Atom| match atom {
            Atom::Parameter(id) if widths.contains(id) => WINDOW as i128,
            _ => NOMINAL_SIZE as i128,
        };
        // Rows are taken to follow each other.
        let entry = scop.entry(access);
        let rows = entry.clone().unwrap_or_default() * (NOMINAL_SIZE as i128);
        let address = offset.clone().map(|offset| offset + rows);
        let strides = address.as_ref().map(|address| slopes(address, depth, &nominal));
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
            start: address.map_or(0.0, |address| sample(&address, None, &nominal) as f64),
            array: access.array,
            bytes: access.ty.bytes as f64,
            varies: Dims::of(&access.subscripts, depth),
            bends: (0..depth).filter(is_bent).collect(),
            distances: strides.clone(),
            strides,
            offset,
            entry,
            is_guarded: false,
            chosen: Dims::default(),
        }
    }

    fn distances(&self, trips: &[f64], value_of: &impl Fn(&Atom) -> i128) -> Option<Vec<f64>> {
        let within = slopes(self.offset.as_ref()?, trips.len(), value_of);
        let Some(entry) = &self.entry else { return Some(within) };
        let row: f64 = within.iter().zip(trips).map(|(bytes, trips)| bytes.abs() * trips).sum();
        // An allocator puts a header between two rows.
        let apart = ((row / 32.0).ceil() * 32.0 + 16.0) / 8.0;
        let across = slopes(entry, trips.len(), value_of);
        Some(within.iter().zip(across).map(|(own, entries)| own + entries * apart).collect())
    }
}

/// A step long enough to average out a division.
const STEP: i128 = 12;

/// The value at one point, or a step from there along a coordinate.
fn sample(expr: &Expr, moved: Option<usize>, value_of: &impl Fn(&Atom) -> i128) -> i128 {
    expr.evaluate(&|atom| match atom {
        Atom::Counter(dim) if moved == Some(*dim) => 2 * STEP,
        Atom::Counter(_) => STEP,
        _ => value_of(atom),
    })
}

/// The change for a step of each coordinate, given the parameters.
fn slopes(expr: &Expr, depth: usize, value_of: &impl Fn(&Atom) -> i128) -> Vec<f64> {
    let at = |moved| sample(expr, moved, value_of);
    let start = at(None);
    (0..depth).map(|dim| at(Some(dim)).wrapping_sub(start) as f64 / STEP as f64).collect()
}
