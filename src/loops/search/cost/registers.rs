//! The price of a register kernel.

use super::profile::Profile;
use super::scope::Scope;
use super::tuning::*;
use super::work::{Dims, Step, Stream, Work};
use crate::loops::ir::{Axis, Kernel, Machine, NodeId};

/// Marks the nodes that the value needs, without looking inside the leaves.
pub fn computed(work: &Work, is_leaf: impl Fn(NodeId) -> bool) -> Vec<bool> {
    needed(work, &work.values[work.values.len() - 1..], is_leaf)
}

pub fn needed(work: &Work, roots: &[NodeId], is_leaf: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let mut needed = vec![false; work.steps.len()];
    roots.iter().for_each(|root| needed[root.0] = true);
    for index in (0..work.steps.len()).rev() {
        if needed[index] && !is_leaf(NodeId(index)) {
            work.steps[index].operands.iter().for_each(|operand| needed[operand.0] = true);
        }
    }
    needed
}

/// The numbers of the reads that each step makes from their arrays.
pub fn read_in_place(work: &Work, kernel: &Kernel) -> Vec<usize> {
    let is_computed = computed(work, |id| kernel.packs(id));
    let in_place =
        (0..work.steps.len()).filter(|&index| is_computed[index] && !kernel.packs(NodeId(index)));
    let changes = |&read: &usize| kernel.inner.iter().any(|&dim| work.reads[read].varies.has(dim));
    in_place.filter_map(|index| work.steps[index].read).filter(changes).collect()
}

/// The cycles to store one vector under a mask.
pub fn masked_store(machine: Machine, bytes: f64, lanes: f64) -> f64 {
    match machine.masked_bytes {
        Some(least) if bytes >= least as f64 => MASKED_STORE[usize::from(least == 1)],
        _ => MASKED_LANE * lanes,
    }
}

/// Whether each step fills some vector from a column. That pays only where it breaks a chain.
pub fn gathers(work: &Work, kernel: &Kernel, scope: &Scope) -> bool {
    read_in_place(work, kernel).into_iter().any(|read| {
        let strides = scope.strides(&work.reads[read], work.depth());
        strides.is_some_and(|strides| strides[kernel.lane.dim].abs() > LINE_BYTES)
    })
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
pub fn cycles(
    profile: &Profile,
    machine: Machine,
    work: &Work,
    kernel: &Kernel,
    scope: &Scope,
) -> f64 {
    let extent = |dim: usize| scope.extent(dim, work.trips[dim]);
    let (lanes, vectors) = (kernel.lanes as f64, (kernel.lane.width / kernel.lanes) as f64);
    let points = (kernel.rows() * kernel.lane.width) as f64;
    let copies = |step: &Step| {
        let has_rows = kernel.jam.as_ref().is_some_and(|jam| step.varies.has(jam.dim));
        (if has_rows { kernel.rows() as f64 } else { 1.0 })
            * if step.varies.has(kernel.lane.dim) { vectors } else { 1.0 }
    };
    let innermost = kernel.inner[kernel.inner.len() - 1];
    let transfers = |stream: &Stream| {
        transfers(stream, scope.strides(stream, work.depth()), [kernel.lane.dim, innermost], lanes)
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
            Some(read) if changes => loads += copies(step) * transfers(&work.reads[read]),
            None if changes || step.reads_accumulator => arithmetic += copies(step) * step.cycles,
            _ => {}
        }
    }
    // Of two tiles that both keep the units busy, the one with fewer loads is the safer.
    let step = arithmetic.max(LOAD * loads).max(work.latency) + 0.05 * loads;

    let depth: f64 = kernel.inner.iter().map(|&dim| extent(dim)).product();
    let depth = kernel.inner_tile.map_or(depth, |tile| depth.min(tile as f64));
    let ends = (LOAD + STORE) * points / lanes * transfers(&work.writes[0]) + LOOP_ENTRY;
    let ends = match profile.shape.is_some() && scope.evicts(work, &work.writes[0], kernel.lane.dim)
    {
        true => ends + CONFLICT * points,
        false => ends,
    };
    // The tiles at the ends of a clamped subscript load lane by lane, wherever the loop starts. So does
    // the original, unless LLVM unrolls its inner loops and they share their clamps.
    let is_unrolled = |&dim: &usize| !work.unknown.has(dim) && work.trips[dim] <= UNROLLED;
    let is_clamped = |read: &usize| work.reads[*read].bends.has(kernel.lane.dim);
    let has_clamp =
        kernel.inner.iter().all(is_unrolled) && read_in_place(work, kernel).iter().any(is_clamped);
    let has_edges = profile.shape.is_some() || has_clamp && extent(kernel.lane.dim) < NOMINAL_SIZE;
    // Along an axis, the points of all tiles and those of the whole ones, for each instance.
    let cover = |axis: &Axis| {
        let (length, width) = (extent(axis.dim).round().max(1.0), axis.width as f64);
        let is_known = !work.unknown.has(axis.dim) || scope.tile(axis.dim).is_some();
        let is_exact = if has_clamp && axis.dim == kernel.lane.dim {
            false
        } else if profile.shape.is_some() {
            work.slanted == Dims::default()
        } else {
            is_known && length < NOMINAL_SIZE
        };
        let covered = match is_exact {
            true => [f64::ceil, f64::floor].map(|round| round(length / width) * width),
            false if has_edges => [length + width, (length - width).max(0.0)],
            false => [(length + width / 2.0).max(width), length],
        };
        covered.map(|points| points / length)
    };
    let [waste, whole] = kernel.axes().map(cover).fold([1.0; 2], |a, b| [a[0] * b[0], a[1] * b[1]]);
    let pack = |axis: &Axis| {
        let [all, whole] = if profile.shape.is_some() { cover(axis) } else { [1.0; 2] };
        axis.packed.len() as f64 * (PACK * whole + PACK_SINGLY * (all - whole))
    };
    let packing = kernel.jam.as_ref().map_or(0.0, |jam| {
        let reuse = jam.tile.map_or(extent(jam.dim), |tile| extent(jam.dim).min(tile as f64));
        pack(&kernel.lane) / reuse + pack(jam) / extent(kernel.lane.dim)
    });
    let masked = |stream: &Stream| {
        let is_native = machine.masked_bytes.is_some_and(|least| stream.bytes >= least as f64);
        let is_dense = stream.varies.has(kernel.lane.dim) && transfers(stream) == 1.0;
        match stream.varies.has(kernel.lane.dim) {
            true if is_native && is_dense && !(has_clamp && stream.bends.has(kernel.lane.dim)) => {
                1.0
            }
            true => MASKED_LANE * lanes,
            false => 1.0,
        }
    };
    // The tiles at the edges run under masks.
    let is_needed = computed(work, is_packed);
    let fixed = work.steps.iter().zip(is_needed).filter_map(|(step, is_needed)| {
        let changes = kernel.inner.iter().any(|&inner| step.varies.has(inner));
        step.read.filter(|_| is_needed && !changes && !step.reads_accumulator)
    });
    // LLVM takes no load under a mask out of the loop.
    let in_place = read_in_place(work, kernel).into_iter().chain(fixed).map(|read| {
        let step = work.steps.iter().find(|step| step.read == Some(read));
        step.map_or(0.0, copies) * masked(&work.reads[read])
    });
    let edge_step = match in_place.sum::<f64>() {
        0.0 => 0.0,
        loads => (MASKED_STEP * step).max(loads) - step,
    };
    // On a slanted edge, each accumulator has its own mask. Only AVX-512 has registers for those.
    let has_own_masks = work.slanted != Dims::default() && machine.masked_bytes != Some(1);
    let edge_step = edge_step + if has_own_masks { SPILLED_MASK * points / lanes } else { 0.0 };
    let write = &work.writes[0];
    let stores = if transfers(write) == 1.0 {
        masked_store(machine, write.bytes, lanes)
    } else {
        MASKED_LANE * lanes
    };
    let edge_ends = points / lanes * (masked(write) + stores);
    let overlaps = kernel.may_overlap() && work.suits_overlaps;
    let edges = match (overlaps, extent(kernel.lane.dim) < lanes) {
        _ if !has_edges => 0.0,
        (true, true) => return work.latency.max(arithmetic) + LOOP_ENTRY / depth,
        (true, false) => (waste - whole) * (OVERLAPPED_STEP * step + TILE_ENTRY * ends / depth),
        (false, _) => (waste - whole) * (edge_step + edge_ends / depth),
    };
    // Each run of the innermost loop starts with the addresses of all that it reads.
    let starts = TILE_ENTRY * loads / extent(innermost).min(depth);
    let step = if profile.shape.is_some() { step + starts } else { step };
    ((step + ends / depth) * waste + edges) / points + packing
}
