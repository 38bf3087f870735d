//! The price of a register kernel.

use super::scope::Scope;
use super::tuning::*;
use super::work::{Step, Stream, Work};
use crate::loops::ir::{Axis, Kernel, NodeId};

/// Marks the nodes that the value needs, without looking inside the leaves.
pub fn computed(work: &Work, is_leaf: impl Fn(NodeId) -> bool) -> Vec<bool> {
    needed(work, &[work.value], is_leaf)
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

/// Whether each step fills some vector from a column. That pays only where it breaks a chain.
pub fn gathers(work: &Work, kernel: &Kernel, scope: &Scope) -> bool {
    let is_computed = computed(work, |id| kernel.packs(id));
    let in_place =
        (0..work.steps.len()).filter(|&index| is_computed[index] && !kernel.packs(NodeId(index)));
    in_place.filter_map(|index| work.steps[index].read).map(|read| &work.reads[read]).any(
        |stream| {
            let strides = scope.strides(stream, work.depth());
            kernel.inner.iter().any(|&dim| stream.varies.has(dim))
                && strides.is_some_and(|strides| strides[kernel.lane.dim].abs() > LINE_BYTES)
        },
    )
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
