//! Finds the register kernels that a piece allows: a vector loop, unroll-and-jam, promoted accumulators
//! and packing.
//!
//! A piece qualifies by its dependences and by which counters each operand moves with. What it
//! computes does not matter.

use super::cost::profile::Profile;
use super::cost::registers::{computed, cycles, gathers, needed};
use super::cost::scope::Scope;
use super::cost::tuning::*;
use super::cost::work::{Dims, Step, Work};
use super::setting::Setting;
use crate::loops::dependences::{Dependence, Kind, PieceId, Sign};
use crate::loops::ir::{Axis, Kernel, Level, Machine, NodeId, Schedule};
use crate::options::Feature;

/// The role of each counter that is free.
struct Roles {
    outer: Vec<Level>,
    lane: usize,
    jam: Option<usize>,
    inner: Vec<usize>,
}

/// The best kernel for each legal choice of roles, inside the loops that it leaves over.
pub fn candidates(
    setting: &Setting,
    profile: &Profile,
    piece: PieceId,
    scope: &Scope,
) -> Vec<Schedule> {
    let (work, machine, may_pack) =
        (profile.work(piece), setting.machine, setting.allows(Feature::Packing));
    let is_in_memory = scope.strides(&work.writes[0], work.depth()).is_some();
    if work.kernel_dims == Dims::default() || !is_in_memory || machine.vector_bytes == 0 {
        return Vec::new();
    }
    let live = scope.live(profile, &[piece]);
    let mut schedules = Vec::new();
    for roles in all_roles(work, scope)
        .into_iter()
        .filter(|roles| roles.dims().all(|dim| work.kernel_dims.has(dim)))
        .filter(|roles| live.iter().all(|dependence| roles.respect(dependence)))
    {
        let outside = scope.inside(&roles.outer);
        let price = |kernel: &Kernel| cycles(profile, machine, work, kernel, &outside);
        let mut shapes = roles.shapes(work, machine, &outside, may_pack);
        if profile.shape.is_some() {
            let narrow = roles.narrowed(work, machine, &outside);
            let small = [machine].into_iter().chain(narrow);
            shapes.extend(
                small.flat_map(|own| roles.shapes(work, own, &outside, false)).map(untiled),
            );
        }
        let shapes = shapes
            .into_iter()
            .filter(|kernel| !work.is_reduction || !gathers(work, kernel, &outside));
        let best = shapes.min_by(|a, b| price(a).total_cmp(&price(b)));
        let (leaf, outer) = (Schedule::Leaf(profile.slice(piece).clone()), roles.outer.iter());
        schedules.extend(best.map(|kernel| {
            kernel.around(leaf, &work.indices).inside(outer.map(|each| each.band(&work.indices)))
        }));
    }
    schedules
}

/// For small extents, which need neither buffers nor tiles for the cache.
fn untiled(mut kernel: Kernel) -> Kernel {
    kernel.jam.iter_mut().chain([&mut kernel.lane]).for_each(|axis| axis.tile = None);
    kernel.inner_tile.take_if(|depth| *depth == KERNEL_DEPTH);
    kernel
}

fn all_roles(work: &Work, scope: &Scope) -> Vec<Roles> {
    let free = scope.free(work.depth());
    let (mut parallel, reducing): (Vec<usize>, Vec<usize>) =
        free.iter().partition(|&&dim| work.writes[0].varies.has(dim));
    // In a tie the first wins, and that should load its accumulators as whole vectors.
    let strides = scope.strides(&work.writes[0], work.depth()).expect("it is in memory");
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

    fn widest(&self, work: &Work) -> i64 {
        let wide = work.steps.iter().filter(|step| step.varies.has(self.lane));
        wide.map(|step| step.bytes).max().unwrap_or(8)
    }

    /// The machine with shorter vectors, if the lanes' loop would not fill its own.
    fn narrowed(&self, work: &Work, machine: Machine, scope: &Scope) -> Option<Machine> {
        let lanes = (scope.extent(self.lane, work.trips[self.lane]) as u32).next_power_of_two();
        let vector_bytes = (lanes / 2).max(2).saturating_mul(self.widest(work) as u32);
        (vector_bytes < machine.vector_bytes).then_some(Machine { vector_bytes, ..machine })
    }

    /// The register tiles that fit into the registers.
    fn shapes(&self, work: &Work, machine: Machine, scope: &Scope, may_pack: bool) -> Vec<Kernel> {
        let lanes = i64::from(machine.vector_bytes) / self.widest(work);
        let shared = |dim, other: Option<usize>| {
            other.map_or(Vec::new(), |other| self.shared_operands(work, dim, other))
        };
        let along_lanes = shared(self.lane, self.jam);
        let along_rows = self.jam.map_or(Vec::new(), |jam| shared(jam, Some(self.lane)));
        // The back end starts on the next row before a value with two uses is dead.
        let is_squared = |step: &Step| step.operands.windows(2).any(|pair| pair[0] == pair[1]);
        let has_square = work.steps.iter().any(is_squared);
        let packs = may_pack && self.inner.len() == 1;

        let mut kernels = Vec::new();
        for &rows in if self.jam.is_some() { &ROWS[..] } else { &[1] } {
            for vectors in VECTORS {
                // A row's operand that serves only a tile or two is as well read in place.
                let serves_few = scope.extent(self.lane, work.trips[self.lane])
                    <= (2 * lanes * vectors) as f64
                    && is_plain_row(work, &along_rows, self.inner[0], scope);
                // One register for each operand of the row at hand.
                let registers = (rows + along_lanes.len() as i64) * vectors
                    + along_rows.len() as i64
                    + if has_square { 2 * vectors } else { 1 };
                let axis = |dim, width, operands: &[NodeId], budget| Axis {
                    dim,
                    width,
                    tile: cache_tile(work, scope.tile(dim), width, operands, budget),
                    packed: if packs { operands.to_vec() } else { Vec::new() },
                };
                let mut kernel = Kernel {
                    lane: axis(self.lane, lanes * vectors, &along_lanes, LANE_PACK_BYTES),
                    jam: self.jam.map(|jam| axis(jam, rows, &along_rows, ROW_PACK_BYTES)),
                    inner: self.inner.clone(),
                    inner_tile: None,
                    lanes,
                    shared: None,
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

/// Whether some operands take no arithmetic, and follow their arrays' rows from step to step.
fn is_plain_row(work: &Work, operands: &[NodeId], inner: usize, scope: &Scope) -> bool {
    let follows_row = |read: usize| {
        let stream = &work.reads[read];
        scope.strides(stream, work.depth()).is_some_and(|all| all[inner].abs() <= stream.bytes)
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

fn inner_tile(work: &Work, kernel: &Kernel, scope: &Scope) -> Option<i64> {
    let walks_down = |stream| {
        let strides = scope.strides(stream, work.depth());
        let is_own = kernel.axes().all(|axis| stream.varies.has(axis.dim));
        is_own && strides.is_some_and(|strides| strides[kernel.inner[0]].abs() > LINE_BYTES)
    };
    let packs = kernel.axes().any(|axis| !axis.packed.is_empty());
    // Accumulators that lie far apart would take longer to reload than a few steps do.
    let is_scattered = scope
        .strides(&work.writes[0], work.depth())
        .is_some_and(|strides| strides[kernel.lane.dim].abs() > LINE_BYTES);
    match kernel.inner.len() {
        1 if !is_scattered && work.streams().any(walks_down) => Some(STREAMING_DEPTH),
        1 if packs || kernel.lane.tile.is_some() => Some(KERNEL_DEPTH),
        _ => None,
    }
}
