//! The longest chain of operations from one iteration of a loop to a later one.
//!
//! It starts at a read of what an earlier iteration stored, and may pass through several pieces.

use std::array::from_fn;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::work::{Stream, Work};

/// A chain that spans more iterations than this holds no loop up.
const FARTHEST: usize = 8;

/// The cycles of the longest chain to a value that spans one iteration, two, and so on.
type Chains = [Option<f64>; FARTHEST];

/// For each piece in the body of the loop over `dim`: the cycles, for one iteration, of the longest chain
/// that ends in its stores.
pub fn latencies(body: &[&Work], dim: usize) -> Vec<f64> {
    let writes = body.iter().flat_map(|work| &work.writes).into_group_map_by(|write| write.array);
    let element = |stream: &Stream| (stream.array, stream.start.to_bits());
    let mut stored = FxHashMap::<_, Chains>::default();
    let latency = |work: &&Work| {
        let mut chains = Vec::<Chains>::new();
        for step in &work.steps {
            let read = step.read.map(|read| &work.reads[read]).map(|read| {
                stored.get(&element(read)).copied().unwrap_or_else(|| {
                    let all = writes.get(&read.array).into_iter().flatten();
                    let least = all.filter_map(|write| distance(write, read, dim)).reduce(f64::min);
                    from_fn(|at| least.filter(|&own| own as usize == at + 1).map(|_| 0.0))
                })
            });
            let before = || step.operands.iter().map(|operand| &chains[operand.0]).chain(&read);
            let longest = |at: usize| before().filter_map(|own| own[at]).reduce(f64::max);
            chains.push(from_fn(|at| longest(at).map(|cycles| cycles + step.latency)));
        }
        let ends = work.values.iter().map(|value| chains[value.0]);
        stored.extend(work.writes.iter().map(element).zip(ends.clone()));
        let each = ends.flat_map(|own| own.into_iter().zip(1..));
        each.filter_map(|(cycles, span)| Some(cycles? / f64::from(span))).fold(0.0, f64::max)
    };
    body.iter().map(latency).collect()
}

/// The iterations from a write to a read of the same element. It is one where that is not known.
fn distance(write: &Stream, read: &Stream, dim: usize) -> Option<f64> {
    let (Some(strides), true) = (&read.strides, write.strides == read.strides) else {
        return Some(1.0);
    };
    if strides[dim] == 0.0 || read.bends.has(dim) {
        return Some(1.0);
    }
    Some((write.start - read.start) / strides[dim]).filter(|&steps| steps >= 1.0)
}
