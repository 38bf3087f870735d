//! The cost model: the cycles for one run of a tree.
//!
//! Arithmetic overlaps with the traffic into the first-level cache. The traffic into the second
//! comes on top. Only ratios between trees of the same statements mean anything.

use super::kernels;
use super::profile::{Profile, Work};
use super::scope::Scope;
use super::traffic::{self, Loop, Path};
use super::tree::{Leaf, Level, Tree, Turn};
use super::tuning::*;
use crate::loops::dependences::{Kind, Sign};
use crate::loops::machine::Machine;
use crate::loops::model::StatementId;

pub fn price(profile: &Profile, machine: Machine, tree: &Tree, scope: &Scope) -> f64 {
    let leaves = tree.leaves();
    let paths: Vec<Path> = leaves.iter().map(|leaf| path(profile, leaf, scope)).collect();
    let (mut work, mut longest_chain) = (0.0, 0.0_f64);
    for (leaf, path) in leaves.iter().zip(&paths) {
        let instances: f64 = path.loops.iter().map(|level| level.trips).product();
        match leaf.kernel {
            Some(kernel) => {
                let outside = path.scope.inside(&leaf.levels());
                work += instances * kernels::cycles(path.work, kernel, &outside);
            }
            None => {
                let (cycles, chain) = plain_cycles(profile, machine, leaf, path, &leaves, &paths);
                work += instances * cycles;
                // Chains in one loop run side by side, and those in different loops do not.
                let shares_loop =
                    paths.iter().take_while(|other| !std::ptr::eq(*other, path)).last();
                if shares_loop.is_none_or(|other| other.innermost() != path.innermost()) {
                    longest_chain = 0.0;
                }
                work += (instances * (chain - cycles) - longest_chain).max(0.0);
                longest_chain = longest_chain.max(instances * (chain - cycles));
            }
        }
    }
    work.max(traffic::cycles(&paths, &NEAR)) + traffic::cycles(&paths, &FAR)
}

fn path<'p>(profile: &'p Profile, leaf: &Leaf, scope: &Scope) -> Path<'p> {
    let work = profile.work(leaf.statement);
    let mut turns = leaf.path.clone();
    if let Some(kernel) = leaf.kernel {
        let points = kernel.axes().map(|axis| Level::point(axis.dim));
        turns.extend(kernel.levels().into_iter().chain(points).map(Turn::Into));
    }
    let (mut loops, mut around) = (Vec::new(), scope.clone());
    for (index, turn) in turns.iter().enumerate() {
        let Turn::Into(level) = *turn else { continue };
        let trips = (around.extent(level.dim, work.trips[level.dim]) / level.step as f64).max(1.0);
        loops.push(Loop { level, trips, identity: turns[..=index].to_vec() });
        around = around.inside(&[level]);
    }
    let mut scope = scope.clone();
    scope.expansions.extend(leaf.expansions.iter().copied().cloned());
    Path { work, loops, scope }
}

/// For one instance of a statement that is left to LLVM: its throughput, and its chain's latency.
fn plain_cycles(
    profile: &Profile,
    machine: Machine,
    leaf: &Leaf,
    path: &Path,
    leaves: &[Leaf],
    paths: &[Path],
) -> (f64, f64) {
    let work = path.work;
    let is_long = |level: &Loop| level.trips > UNROLLED && level.level.step == 1;
    let Some(at) = path.loops.iter().rposition(is_long).or(path.loops.len().checked_sub(1)) else {
        return (STORE, 0.0);
    };
    let (innermost, dim) = (&path.loops[at], path.loops[at].level.dim);
    let is_inside = |other: &Path| {
        other.loops.get(at).is_some_and(|level| level.identity == innermost.identity)
    };
    let neighbours = || leaves.iter().zip(paths).filter(|(_, other)| is_inside(other));
    let group: Vec<StatementId> = neighbours().map(|(leaf, _)| leaf.statement).collect();

    let outside: Vec<Level> = path.loops[..at].iter().map(|level| level.level).collect();
    let mut cyclic = path.scope.inside(&outside).live(profile, &group);
    cyclic.retain(|dependence| {
        let is_reduction = dependence.source == dependence.sink
            && profile.work(dependence.sink).is_reduction
            && dependence.kind != Kind::Flow;
        let is_read_ahead = dependence.source == dependence.sink && dependence.kind == Kind::Anti;
        dependence.signs[dim] == Sign::Positive
            && dependence.source >= dependence.sink
            && !is_reduction
            && !is_read_ahead
    });
    let chain =
        cyclic.iter().filter(|dependence| dependence.sink == leaf.statement).map(|dependence| {
            match dependence.kind {
                Kind::Accumulation => work.latency,
                Kind::Flow => work.latency + FORWARDING,
                Kind::Anti | Kind::Output => 0.0,
            }
        });

    let is_flat = neighbours()
        .all(|(_, other)| other.work.has_vector_form && !other.loops[at + 1..].iter().any(is_long));
    let widest = work.steps.iter().filter(|step| step.varies.has(dim)).map(|step| step.bytes).max();
    let lanes = match cyclic.is_empty() && is_flat {
        true => (f64::from(machine.loop_vector_bytes) / widest.unwrap_or(8) as f64).max(1.0),
        false => 1.0,
    };
    let unrolled: f64 = path.loops[at + 1..].iter().map(|level| level.trips).product();
    let entry = if is_long(innermost) {
        LOOP_ENTRY / (innermost.trips * unrolled * group.len() as f64)
    } else {
        0.0
    };
    (throughput(work, &path.scope, &path.loops[at..], lanes) + entry, chain.fold(0.0, f64::max))
}

/// `loops` are the one that is vectorized, and the unrolled ones inside it.
fn throughput(work: &Work, scope: &Scope, loops: &[Loop], lanes: f64) -> f64 {
    let dim = loops[0].level.dim;
    let moving = work.steps.iter().filter(|step| step.varies.has(dim) || step.reads_accumulator);
    let arithmetic = moving.map(|step| step.cycles).sum::<f64>() / lanes;
    let accesses = |stream| {
        let stride =
            scope.strides(stream, work.loops.len()).map_or(0.0, |strides| strides[dim].abs());
        // Unrolled loops fill the gaps of a short stride, and share what they do not move.
        let (moved, shared): (Vec<&Loop>, Vec<&Loop>) =
            loops[1..].iter().partition(|level| stream.varies.has(level.level.dim));
        let trips = |loops: Vec<&Loop>| loops.iter().map(|level| level.trips).product::<f64>();
        let per_vector = if stride <= stream.bytes * trips(moved) {
            1.0
        } else {
            (stride / stream.bytes).min(lanes)
        };
        if stride == 0.0 { 0.0 } else { per_vector / lanes / trips(shared) }
    };
    let (write, reads) = work.streams.split_last().expect("a statement writes");
    arithmetic.max(LOAD * reads.iter().map(accesses).sum::<f64>()).max(STORE * accesses(write))
}
