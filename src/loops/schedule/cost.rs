//! The cost model: the cycles for one run of a tree.
//!
//! Arithmetic overlaps with the traffic into the first-level cache. The traffic into the second
//! comes on top. Only ratios between trees of the same statements mean anything.

use super::kernels;
use super::profile::{Profile, Step, Stream, Work};
use super::scope::Scope;
use super::traffic::{self, Loop, Path};
use super::tree::{Leaf, Level, Tree, Turn};
use super::tuning::*;
use crate::loops::dependences::{Dependence, Kind, Sign};
use crate::loops::machine::Machine;
use crate::loops::model::StatementId;

pub fn price(profile: &Profile, machine: Machine, tree: &Tree, scope: &Scope) -> f64 {
    let mut leaves = tree.leaves();
    leaves.retain(|leaf| !profile.work(leaf.statement).is_ignored);
    let paths: Vec<Path> = leaves.iter().map(|leaf| path(profile, leaf, scope)).collect();
    let (mut work, mut start) = (0.0, 0);
    for neighbours in paths.chunk_by(|a, b| a.innermost() == b.innermost()) {
        // The chains of one loop run beside each other, and beside its other work.
        let (mut busy, mut longest) = (0.0, 0.0_f64);
        for (path, leaf) in neighbours.iter().zip(&leaves[start..]) {
            let (cycles, chain) = match leaf.kernel {
                Some(kernel) => {
                    (kernels::cycles(path.work, kernel, &path.scope.inside(&leaf.levels())), 0.0)
                }
                None => {
                    let (cycles, chain) = plain_cycles(profile, machine, path, &paths);
                    (cycles + new_walks(path) * FAR.scattered, chain)
                }
            };
            busy += trips(&path.loops) * (cycles + blind_cycles(path));
            longest = longest.max(trips(&path.loops) * chain);
        }
        work += longest.max(busy);
        start += neighbours.len();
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
        let trips = (around.extent(level.dim, work.trips_inside(level.dim, around.fixed))
            / level.step as f64)
            .max(1.0);
        let is_unknown =
            work.unknown.has(level.dim) && trips > 1.0 && around.tile(level.dim).is_none();
        loops.push(Loop { level, trips, is_unknown, identity: turns[..=index].to_vec() });
        around = around.inside(&[level]);
    }
    let mut scope = scope.clone();
    scope.expansions.extend(leaf.expansions.iter().copied().cloned());
    Path { statement: leaf.statement, work, loops, scope }
}

/// For one instance of a statement that is left to LLVM: its throughput, and its chain's latency.
fn plain_cycles(profile: &Profile, machine: Machine, path: &Path, paths: &[Path]) -> (f64, f64) {
    let Some(at) = path.loops.iter().rposition(is_long).or(path.loops.len().checked_sub(1)) else {
        return (STORE, 0.0);
    };
    let (work, innermost, unrolled) = (path.work, &path.loops[at], &path.loops[at + 1..]);
    let is_inside = |other: &&Path| {
        other.loops.get(at).is_some_and(|level| level.identity == innermost.identity)
    };
    let neighbours: Vec<&Path> = paths.iter().filter(is_inside).collect();
    let group: Vec<StatementId> = neighbours.iter().map(|other| other.statement).collect();
    let live = path.scope.inside(&path.levels()[..at]).live(profile, &group);
    let moves = |dependence: &Dependence, level: &Loop| {
        dependence.signs.get(level.level.dim).is_some_and(|sign| *sign != Sign::Zero)
    };
    let cycles = || live.iter().filter(|dependence| closes_cycle(profile, dependence));
    let carried = || cycles().filter(|dependence| moves(dependence, innermost));

    let latency = |dependence: &&Dependence| match dependence.kind {
        Kind::Accumulation if dependence.sink == path.statement => work.latency,
        Kind::Flow if dependence.sink == path.statement => work.latency + FORWARDING,
        _ => 0.0,
    };
    let is_chain = |level| cycles().any(|each| moves(each, level) && !moves(each, innermost));
    let side_by_side = trips(unrolled.iter().filter(|level| !is_chain(level)));
    let chain = carried().map(latency).fold(0.0, f64::max) / side_by_side;

    let dim = innermost.level.dim;
    let mut beside = neighbours.iter().filter(|other| other.innermost() == path.innermost());
    if let [strip] = unrolled
        && strip.trips == ROW_STRIP as f64
        && machine.vector_bytes > 0
        && beside.all(|other| fills_lanes(other, strip))
        && (work.is_wavefront || !live.iter().any(|dependence| moves(dependence, strip)))
    {
        return (lane_cycles(machine, path, strip.level.dim, dim), chain);
    }
    let is_vectorized = carried().next().is_none()
        && (innermost.trips > UNROLLED || !innermost.is_unknown)
        && neighbours.iter().all(|other| suits_vectorizer(other, at));
    let widest = work.steps.iter().filter(|step| step.varies.has(dim)).map(|step| step.bytes).max();
    let lanes = if is_vectorized {
        f64::from(machine.loop_vector_bytes) / widest.unwrap_or(8) as f64
    } else {
        1.0
    };
    let entries = if is_long(innermost) {
        1.0 / (trips(&path.loops[at..]) * group.len() as f64)
    } else {
        0.0
    };
    (throughput(work, &path.scope, &path.loops[at..], lanes.max(1.0)) + LOOP_ENTRY * entries, chain)
}

fn fills_lanes(path: &Path, strip: &Loop) -> bool {
    path.work.suits_lanes && path.work.write().varies.has(strip.level.dim)
}

/// For one instance of a strip in the lanes of a vector, inside a loop over `step`.
fn lane_cycles(machine: Machine, path: &Path, lane: usize, step: usize) -> f64 {
    let work = path.work;
    let wide = || work.steps.iter().filter(|each| each.varies.has(lane));
    let widest = wide().map(|each| each.bytes).max().unwrap_or(8);
    let lanes = (i64::from(machine.loop_vector_bytes) / widest).clamp(1, ROW_STRIP) as f64;
    let transfers = |stream| {
        kernels::transfers(
            stream,
            path.scope.strides(stream, work.loops.len()),
            [lane, step],
            lanes,
        ) / lanes
    };
    let (write, reads) = work.streams.split_last().expect("a statement writes");
    let arithmetic = wide().map(|each| each.cycles).sum::<f64>() / lanes;
    arithmetic.max(LOAD * reads.iter().map(transfers).sum::<f64>()).max(STORE * transfers(write))
}

/// The strides of a statement's touches are not known. The source's innermost loop is taken to suit
/// them, and any other to miss the cache each time.
fn blind_cycles(path: &Path) -> f64 {
    let is_moved =
        path.loops.last().is_some_and(|last| last.level.dim + 1 != path.work.loops.len());
    path.work.touches as f64 * if is_moved { NEAR.scattered + FAR.scattered } else { LOAD }
}

/// How many more accesses walk down a column than in the source. Measured, that loses even where the
/// lines stay in the cache.
fn new_walks(path: &Path) -> f64 {
    let strides = || path.work.streams.iter().filter_map(|stream| stream.strides.as_ref());
    let walks = |dim: usize| strides().filter(|strides| strides[dim].abs() > LINE_BYTES).count();
    let mut outwards = path.loops.iter().rev().skip_while(|each| each.trips == ROW_STRIP as f64);
    let innermost = outwards.next().map(|last| walks(last.level.dim));
    innermost.map_or(0, |count| count.saturating_sub(walks(path.work.loops.len() - 1))) as f64
}

/// Whether a loop stays one. LLVM unrolls the others.
fn is_long(level: &Loop) -> bool {
    (level.trips > UNROLLED || level.is_unknown) && level.level.step == 1
}

fn trips<'l>(loops: impl IntoIterator<Item = &'l Loop>) -> f64 {
    loops.into_iter().map(|level| level.trips).product()
}

/// Whether a loop that carries the dependence has to run its iterations one by one.
fn closes_cycle(profile: &Profile, dependence: &Dependence) -> bool {
    match dependence.kind {
        _ if dependence.source != dependence.sink => dependence.source > dependence.sink,
        Kind::Flow => true,
        Kind::Anti => false,
        Kind::Accumulation | Kind::Output => !profile.work(dependence.sink).is_reduction,
    }
}

/// Whether LLVM is likely to vectorize a statement's loop `at`. It seldom pays to scatter a vector.
fn suits_vectorizer(path: &Path, at: usize) -> bool {
    let strides = path.scope.strides(path.work.write(), path.work.loops.len());
    let scatters =
        strides.is_some_and(|strides| strides[path.loops[at].level.dim].abs() > LINE_BYTES);
    path.work.has_vector_form && !scatters && !path.loops[at + 1..].iter().any(is_long)
}

/// `loops` are the one that is vectorized, and the unrolled ones inside it.
fn throughput(work: &Work, scope: &Scope, loops: &[Loop], lanes: f64) -> f64 {
    let dim = loops[0].level.dim;
    let moving = work.steps.iter().filter(|step| step.varies.has(dim) || step.reads_accumulator);
    let tests =
        |step: &Step| if step.is_padded && step.read.is_some() { PADDING_TEST } else { 0.0 };
    let arithmetic: f64 = moving.map(|step| step.cycles / lanes + tests(step)).sum();
    let accesses = |stream: &Stream| {
        let stride =
            scope.strides(stream, work.loops.len()).map_or(0.0, |strides| strides[dim].abs());
        // Unrolled loops fill the gaps of a short stride, and share what they do not move.
        let (moved, shared): (Vec<&Loop>, Vec<&Loop>) =
            loops[1..].iter().partition(|level| stream.varies.has(level.level.dim));

        let covered = stream.bytes * trips(moved);
        // LLVM cannot show that a new loop's addresses do not wrap, so it skips gaps lane by lane.
        let is_field =
            |other: &&Stream| (other.array, &other.strides) == (stream.array, &stream.strides);
        let has_gaps = dim + 1 != work.loops.len()
            && stride > covered * work.streams.iter().filter(is_field).count() as f64;

        let per_vector =
            if stream.bends.has(dim) || lanes > 1.0 && (stride > LINE_BYTES || has_gaps) {
                2.0 * lanes
            } else if stride <= covered {
                1.0
            } else {
                (stride / stream.bytes).min(lanes)
            };
        if stride == 0.0 { 0.0 } else { per_vector / lanes / trips(shared) }
    };
    let (write, reads) = work.streams.split_last().expect("a statement writes");
    arithmetic.max(LOAD * reads.iter().map(accesses).sum::<f64>()).max(STORE * accesses(write))
}
