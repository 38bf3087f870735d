//! The longest chain of operations from one iteration of a loop to a later one.
//!
//! It starts at a read of what an earlier iteration stored, and may pass through several pieces.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::work::{Stream, Work};

#[derive(Clone, Copy)]
struct Chain {
    cycles: f64,
    /// The iterations that it spans.
    distance: f64,
}

impl Chain {
    fn for_one_iteration(self) -> f64 {
        self.cycles / self.distance
    }
}

/// For each piece in the body of the loop over `dim`: the cycles, for one iteration, of the longest chain
/// that ends in its stores.
pub fn latencies(body: &[&Work], dim: usize) -> Vec<f64> {
    let writes = body.iter().flat_map(|work| &work.writes).into_group_map_by(|write| write.array);
    let element = |stream: &Stream| (stream.array, stream.start.to_bits());
    let mut stored = FxHashMap::<_, Option<Chain>>::default();
    let latency = |work: &&Work| {
        let mut chains = Vec::<Option<Chain>>::new();
        for step in &work.steps {
            let read = step.read.map(|read| &work.reads[read]).and_then(|read| {
                stored.get(&element(read)).copied().unwrap_or_else(|| {
                    let all = writes.get(&read.array)?.iter();
                    let least = all.filter_map(|write| distance(write, read, dim)).reduce(f64::min);
                    least.map(|distance| Chain { cycles: 0.0, distance })
                })
            });
            let before = step.operands.iter().filter_map(|operand| chains[operand.0]).chain(read);
            let longest =
                before.max_by(|a, b| a.for_one_iteration().total_cmp(&b.for_one_iteration()));
            chains.push(longest.map(|own| Chain { cycles: own.cycles + step.latency, ..own }));
        }
        let ends = work.values.iter().map(|value| chains[value.0]);
        stored.extend(work.writes.iter().map(element).zip(ends.clone()));
        ends.flatten().map(Chain::for_one_iteration).fold(0.0, f64::max)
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
