//! Finds the register kernels that a statement allows, and prices them.
//!
//! A statement qualifies by its dependences and by which counters each operand moves with. What it
//! computes does not matter.

use super::profile::{Dims, Profile, Step, Stream, Work};
use super::scope::Scope;
use super::tree::{Axis, Kernel, Level, Tree};
use super::tuning::*;
use crate::loops::dependences::{Dependence, Kind, Sign};
use crate::loops::machine::Machine;
use crate::loops::model::{NodeId, StatementId};

/// The role of each counter that is free.
struct Roles {
    outer: Vec<Level>,
    lane: usize,
    jam: Option<usize>,
    inner: Vec<usize>,
}

/// The best kernel for each legal choice of roles, inside the loops that it leaves over.
pub fn candidates(
    profile: &Profile,
    machine: Machine,
    statement: StatementId,
    scope: &Scope,
    may_pack: bool,
) -> Vec<Tree> {
    let work = profile.work(statement);
    let is_in_memory = scope.strides(work.write(), work.loops.len()).is_some();
    if work.kernel_dims == Dims::default() || !is_in_memory || machine.vector_bytes == 0 {
        return Vec::new();
    }
    let live = scope.live(profile, &[statement]);
    let mut trees = Vec::new();
    for roles in all_roles(work, scope)
        .into_iter()
        .filter(|roles| roles.dims().all(|dim| work.kernel_dims.has(dim)))
        .filter(|roles| live.iter().all(|dependence| roles.respect(dependence)))
    {
        let outside = scope.inside(&roles.outer);
        let price = |kernel: &Kernel| cycles(work, kernel, &outside);
        let shapes = roles.shapes(work, machine, statement, &outside, may_pack);
        let shapes = shapes
            .into_iter()
            .filter(|kernel| !work.is_reduction || !gathers(work, kernel, &outside));
        let best = shapes.min_by(|a, b| price(a).total_cmp(&price(b)));
        trees.extend(best.map(|kernel| Tree::Kernel(kernel).inside(&roles.outer)));
    }
    trees
}

fn all_roles(work: &Work, scope: &Scope) -> Vec<Roles> {
    let free = scope.free(work.loops.len());
    let (mut parallel, reducing): (Vec<usize>, Vec<usize>) =
        free.iter().partition(|&&dim| work.write().varies.has(dim));
    // In a tie the first wins, and that should load its accumulators as whole vectors.
    let strides = scope.strides(work.write(), work.loops.len()).expect("it is in memory");
    parallel.sort_by(|&a, &b| strides[a].abs().total_cmp(&strides[b].abs()));
    let mut all = Vec::new();
    for first_inner in 0..reducing.len() {
        let inner = &reducing[first_inner..];
        for &lane in &parallel {
            for jam in
                parallel.iter().filter(|&&dim| dim != lane).map(|&dim| Some(dim)).chain([None])
            {
                let outer = free
                    .iter()
                    .filter(|&&dim| dim != lane && Some(dim) != jam && !inner.contains(&dim));
                all.push(Roles {
                    outer: outer.map(|&dim| Level::point(dim)).collect(),
                    lane,
                    jam,
                    inner: inner.to_vec(),
                });
            }
        }
    }
    all
}

impl Roles {
    /// The points of a register tile run at once, so an inner loop must carry the dependence. Writes
    /// reach memory late and packed reads happen early, so only the accumulator may read a write.
    fn respect(&self, dependence: &Dependence) -> bool {
        let outside = dependence.through(&self.outer);
        if outside != Sign::Zero {
            return outside == Sign::Positive;
        }
        let inner: Vec<Level> = self.inner.iter().map(|&dim| Level::point(dim)).collect();
        let allows = |dim: usize| match dependence.kind {
            Kind::Flow => false,
            Kind::Anti => dependence.signs[dim] != Sign::Negative,
            Kind::Accumulation | Kind::Output => dependence.signs[dim] == Sign::Zero,
        };
        self.jam.into_iter().chain([self.lane]).all(allows)
            && dependence.through(&inner) == Sign::Positive
    }

    fn dims(&self) -> impl Iterator<Item = usize> {
        self.inner.iter().copied().chain(self.jam).chain([self.lane])
    }

    /// The register tiles that fit into the registers.
    fn shapes(
        &self,
        work: &Work,
        machine: Machine,
        statement: StatementId,
        scope: &Scope,
        may_pack: bool,
    ) -> Vec<Kernel> {
        let wide = work.steps.iter().filter(|step| step.varies.has(self.lane));
        let lanes =
            i64::from(machine.vector_bytes) / wide.map(|step| step.bytes).max().unwrap_or(8);
        let shared = |dim, other: Option<usize>| {
            other.map_or(Vec::new(), |other| self.shared_operands(work, dim, other))
        };
        let along_lanes = shared(self.lane, self.jam);
        let along_rows = self.jam.map_or(Vec::new(), |jam| shared(jam, Some(self.lane)));
        let packs = may_pack && self.inner.len() == 1;

        let mut kernels = Vec::new();
        for &rows in if self.jam.is_some() { &ROWS[..] } else { &[1] } {
            for vectors in VECTORS {
                // A row's operand that serves only a tile or two is as well read in place.
                let serves_few = scope.extent(self.lane, work.trips[self.lane])
                    <= (2 * lanes * vectors) as f64
                    && is_plain_row(work, &along_rows, self.inner[0], scope);
                // One register for each operand of the row at hand, and one for a temporary.
                let registers =
                    (rows + along_lanes.len() as i64) * vectors + along_rows.len() as i64 + 1;
                let axis = |dim, width, operands: &[NodeId], budget| Axis {
                    dim,
                    width,
                    tile: cache_tile(work, scope.tile(dim), width, operands, budget),
                    packed: if packs { operands.to_vec() } else { Vec::new() },
                };
                let mut kernel = Kernel {
                    statement,
                    lane: axis(self.lane, lanes * vectors, &along_lanes, LANE_PACK_BYTES),
                    jam: self.jam.map(|jam| axis(jam, rows, &along_rows, ROW_PACK_BYTES)),
                    inner: self.inner.clone(),
                    inner_tile: None,
                    lanes,
                };
                if serves_few {
                    kernel.jam.iter_mut().for_each(|jam| jam.packed.clear());
                }
                kernel.inner_tile = inner_tile(work, &kernel, scope);
                let divides_strips = kernel
                    .axes()
                    .all(|axis| scope.tile(axis.dim).is_none_or(|strip| strip % axis.width == 0));
                if registers <= machine.vector_registers.into() && divides_strips {
                    kernels.push(kernel);
                }
            }
        }
        kernels
    }

    /// The largest subtrees that change in each step, and that move with `dim` and not with `other`.
    fn shared_operands(&self, work: &Work, dim: usize, other: usize) -> Vec<NodeId> {
        let is_shared = |step: &Step| {
            let changes = self.inner.iter().any(|&inner| step.varies.has(inner));
            changes
                && step.varies.has(dim)
                && !step.varies.has(other)
                && step.reads_memory
                && !step.is_padded
                && step.is_storable
                && !step.reads_accumulator
        };
        let is_computed = computed(work, |id| is_shared(&work.steps[id.0]));
        (0..work.steps.len())
            .filter(|&index| is_computed[index] && is_shared(&work.steps[index]))
            .map(NodeId)
            .collect()
    }
}

/// Marks the nodes that the value needs, without looking inside the leaves.
fn computed(work: &Work, is_leaf: impl Fn(NodeId) -> bool) -> Vec<bool> {
    needed(work, &[work.value], is_leaf)
}

fn needed(work: &Work, roots: &[NodeId], is_leaf: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let mut needed = vec![false; work.steps.len()];
    roots.iter().for_each(|root| needed[root.0] = true);
    for index in (0..work.steps.len()).rev() {
        if needed[index] && !is_leaf(NodeId(index)) {
            work.steps[index].operands.iter().for_each(|operand| needed[operand.0] = true);
        }
    }
    needed
}

/// Whether some operands take no arithmetic, and follow their arrays' rows from step to step.
fn is_plain_row(work: &Work, operands: &[NodeId], inner: usize, scope: &Scope) -> bool {
    let follows_row = |read: usize| {
        let stream = &work.streams[read];
        scope.strides(stream, work.loops.len()).is_some_and(|all| all[inner].abs() <= stream.bytes)
    };
    let mut steps = work.steps.iter().zip(needed(work, operands, |_| false));
    steps.all(|(step, is_needed)| {
        !is_needed || step.cycles == 0.0 && step.read.is_none_or(follows_row)
    })
}

/// As many register tiles as the budget has room for, `KERNEL_DEPTH` deep.
fn cache_tile(
    work: &Work,
    strip: Option<i64>,
    width: i64,
    operands: &[NodeId],
    budget: i64,
) -> Option<i64> {
    let bytes: i64 = operands.iter().map(|operand| work.steps[operand.0].bytes).sum();
    let tile = (budget.checked_div(bytes * KERNEL_DEPTH * width)?).max(1) * width;
    Some(strip.map_or(tile, |strip| tile.min(strip)))
}

/// Whether each step fills some vector from a column. That pays only where it breaks a chain.
pub fn gathers(work: &Work, kernel: &Kernel, scope: &Scope) -> bool {
    let is_computed = computed(work, |id| kernel.packs(id));
    let in_place =
        (0..work.steps.len()).filter(|&index| is_computed[index] && !kernel.packs(NodeId(index)));
    in_place.filter_map(|index| work.steps[index].read).map(|read| &work.streams[read]).any(
        |stream| {
            let strides = scope.strides(stream, work.loops.len());
            kernel.inner.iter().any(|&dim| stream.varies.has(dim))
                && strides.is_some_and(|strides| strides[kernel.lane.dim].abs() > LINE_BYTES)
        },
    )
}

fn inner_tile(work: &Work, kernel: &Kernel, scope: &Scope) -> Option<i64> {
    let walks_down = |stream| {
        let strides = scope.strides(stream, work.loops.len());
        let is_own = kernel.axes().all(|axis| stream.varies.has(axis.dim));
        is_own && strides.is_some_and(|strides| strides[kernel.inner[0]].abs() > LINE_BYTES)
    };
    let packs = kernel.axes().any(|axis| !axis.packed.is_empty());
    match kernel.inner.len() {
        1 if work.streams.iter().any(walks_down) => Some(STREAMING_DEPTH),
        1 if packs || kernel.lane.tile.is_some() => Some(KERNEL_DEPTH),
        _ => None,
    }
}

/// The instructions that move one vector. A strided one is transposed if its lanes walk along rows
/// from step to step. If not, it goes element by element.
pub fn transfers(stream: &Stream, strides: Option<Vec<f64>>, dims: [usize; 2], lanes: f64) -> f64 {
    let [apart, ahead] =
        dims.map(|dim| strides.as_ref().map_or(0.0, |all| all[dim] / stream.bytes));
    let steps = transposed_steps(stream.bytes as i64, lanes as i64).filter(|_| ahead.abs() == 1.0);
    match apart {
        0.0 | 1.0 => 1.0,
        _ if (2.0..=SHUFFLED as f64).contains(&apart) => 2.0 * apart,
        _ => 1.5 * lanes / steps.unwrap_or(1) as f64,
    }
}

/// The cycles for one instance, apart from cache misses.
pub fn cycles(work: &Work, kernel: &Kernel, scope: &Scope) -> f64 {
    let extent = |dim: usize| scope.extent(dim, work.trips[dim]);
    let (lanes, vectors) = (kernel.lanes as f64, (kernel.lane.width / kernel.lanes) as f64);
    let points = (kernel.rows() * kernel.lane.width) as f64;
    let copies = |step: &Step| {
        let has_rows = kernel.jam.as_ref().is_some_and(|jam| step.varies.has(jam.dim));
        (if has_rows { kernel.rows() as f64 } else { 1.0 })
            * if step.varies.has(kernel.lane.dim) { vectors } else { 1.0 }
    };
    let innermost = kernel.inner[kernel.inner.len() - 1];
    let transfers = |stream| {
        transfers(
            stream,
            scope.strides(stream, work.loops.len()),
            [kernel.lane.dim, innermost],
            lanes,
        )
    };

    let is_packed = |id| kernel.packs(id);
    let (mut arithmetic, mut loads) = (0.0, 0.0);
    for (index, _) in
        computed(work, is_packed).into_iter().enumerate().filter(|(_, needed)| *needed)
    {
        let step = &work.steps[index];
        let changes = kernel.inner.iter().any(|&inner| step.varies.has(inner));
        match step.read {
            _ if is_packed(NodeId(index)) => loads += copies(step),
            Some(read) if changes => loads += copies(step) * transfers(&work.streams[read]),
            None if changes || step.reads_accumulator => arithmetic += copies(step) * step.cycles,
            _ => {}
        }
    }
    // Of two tiles that both keep the units busy, the one with fewer loads is the safer.
    let step = arithmetic.max(LOAD * loads).max(work.latency) + 0.05 * loads;

    let depth: f64 = kernel.inner.iter().map(|&dim| extent(dim)).product();
    let depth = kernel.inner_tile.map_or(depth, |tile| depth.min(tile as f64));
    let ends = (LOAD + STORE) * points / lanes * transfers(work.write()) + LOOP_ENTRY;
    let waste = |axis: &Axis| {
        let (length, width) = (extent(axis.dim), axis.width as f64);
        let is_known = !work.unknown.has(axis.dim) || scope.tile(axis.dim).is_some();
        let covered = match is_known && length < NOMINAL_SIZE {
            true => (length / width).ceil() * width,
            false => (length + width / 2.0).max(width),
        };
        covered / length
    };
    let waste: f64 = kernel.axes().map(waste).product();
    let packing = kernel.jam.as_ref().map_or(0.0, |jam| {
        let reuse = jam.tile.map_or(extent(jam.dim), |tile| extent(jam.dim).min(tile as f64));
        PACK * (kernel.lane.packed.len() as f64 / reuse
            + jam.packed.len() as f64 / extent(kernel.lane.dim))
    });
    (step + ends / depth) / points * waste + packing
}
