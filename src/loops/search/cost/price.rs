//! The cycles for one run of a schedule.
//!
//! Arithmetic overlaps with the traffic into the first-level cache. The traffic into the second
//! comes on top. A value that several stores share is paid for once in each loop that computes it.
//! Only ratios between schedules of the same statements mean anything.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::profile::Profile;
use super::registers;
use super::scope::Scope;
use super::traffic::{self, Path, PathLoop, StreamGroup};
use super::tuning::*;
use super::work::{Step, Stream};
use crate::loops::dependences::{Dependence, Kind, PieceId, Sign};
use crate::loops::ir::{Kernel, Leaf, LoopKind, Machine, Schedule, Turn};

/// The innermost loop that LLVM does not unroll, with all that is in it.
struct LastingLoop<'p> {
    pieces: usize,
    live: Vec<&'p Dependence>,
    /// Those that make a loop which carries them run its iterations one by one.
    cycles: Vec<&'p Dependence>,
    suits_vectorizer: bool,
    fills_lanes: bool,
}

/// One instance of a piece, without what its neighbours have computed.
struct InstanceWork<'p> {
    path: &'p Path<'p>,
    steps: Vec<&'p Step>,
}

pub fn price(profile: &Profile, machine: Machine, schedule: &Schedule, scope: &Scope) -> f64 {
    let mut leaves = schedule.leaves();
    leaves.retain(|leaf| !profile.work_of(leaf).is_ignored);
    let paths: Vec<Path> = leaves.iter().map(|leaf| path(profile, leaf, scope)).collect();
    let (mut work, mut leaves, mut lasting) = (0.0, leaves.iter(), FxHashMap::default());
    for neighbours in paths.chunk_by(|a, b| a.innermost() == b.innermost()) {
        // The chains of one loop run beside each other, and beside its other work.
        let (mut busy, mut longest, mut computed) = (0.0, 0.0_f64, FxHashSet::default());
        for (path, leaf) in neighbours.iter().zip(leaves.by_ref()) {
            let is_new = |step: &&Step| {
                neighbours.len() == 1 || computed.insert((path.work.family, step.origin))
            };
            let instance =
                InstanceWork { path, steps: path.work.steps.iter().filter(is_new).collect() };
            let at = path.loops.iter().rposition(is_long).or(path.loops.len().checked_sub(1));
            let (cycles, chain) = match (Kernel::read(&leaf.path, &path.work.indices), at) {
                (Some((start, kernel)), _) => {
                    let outside = leaf.path[..start].iter().filter_map(Turn::band).count();
                    (
                        registers::cycles(
                            path.work,
                            &kernel,
                            &path.scope.inside(&path.levels()[..outside]),
                        ),
                        0.0,
                    )
                }
                (None, Some(at)) => {
                    let around = lasting
                        .entry(path.identity(at))
                        .or_insert_with(|| LastingLoop::of(profile, &paths, path, at));
                    let (cycles, chain) = instance.cycles(machine, around, at);
                    (cycles + new_walks(path) * FAR.scattered, chain)
                }
                (None, None) => (STORE, 0.0),
            };
            busy += trips(&path.loops) * (cycles + opaque_cycles(path));
            longest = longest.max(trips(&path.loops) * chain);
        }
        work += longest.max(busy);
    }
    work.max(traffic::cycles(&paths, &NEAR)) + traffic::cycles(&paths, &FAR)
}

fn path<'p>(profile: &'p Profile, leaf: &Leaf<'p>, scope: &Scope) -> Path<'p> {
    let (work, mut loops, mut around) = (profile.work_of(leaf), Vec::new(), scope.clone());
    for band in leaf.bands() {
        let level = work.level(band);
        let trips = (around.extent(level.dim, work.trips_inside(level.dim, around.fixed))
            / level.step as f64)
            .max(1.0);
        let is_unknown =
            work.unknown.has(level.dim) && trips > 1.0 && around.tile(level.dim).is_none();
        loops.push(PathLoop { band, level, trips, is_unknown });
        around = around.inside(&[level]);
    }
    let (scope, mut streams) = (scope.under(leaf.mappings(), work), Vec::<StreamGroup>::new());
    for stream in work.streams() {
        let cell = [stream.field, stream.field + stream.bytes];
        let is_known = |known: &&mut StreamGroup| {
            (known.stream.array, &known.stream.strides) == (stream.array, &stream.strides)
        };
        match streams.iter_mut().find(is_known) {
            Some(known) => known.cell = traffic::hull(known.cell, cell),
            None => {
                streams.extend(scope.strides(stream, work.depth()).map(|strides| StreamGroup {
                    stream,
                    strides,
                    cell,
                }))
            }
        }
    }
    Path { piece: profile.id(leaf.slice), work, loops, scope, streams }
}

impl<'p> LastingLoop<'p> {
    fn of(profile: &'p Profile, paths: &[Path], any: &Path, at: usize) -> Self {
        let inside = || paths.iter().filter(|other| other.identity(at) == any.identity(at));
        let group: Vec<PieceId> = inside().map(|other| other.piece).sorted().collect();
        let live = any.scope.inside(&any.levels()[..at]).live(profile, &group);
        Self {
            pieces: group.len(),
            cycles: live.iter().copied().filter(|each| closes_cycle(each)).collect(),
            live,
            suits_vectorizer: inside().all(|other| suits_vectorizer(other, at))
                && (profile.may_widen(&group) || any.loops[at].level.dim + 1 == any.work.depth()),
            fills_lanes: inside().all(|other| {
                other.loops.last().is_some_and(|last| {
                    !matches!(last.band.kind, LoopKind::Vector(_))
                        || other.work.writes_move(last.level.dim)
                })
            }),
        }
    }
}

impl InstanceWork<'_> {
    /// Its throughput, and the latency of its chain.
    fn cycles(&self, machine: Machine, around: &LastingLoop, at: usize) -> (f64, f64) {
        let (path, work) = (self.path, self.path.work);
        let (innermost, unrolled) = (&path.loops[at], &path.loops[at + 1..]);
        let moves = |dependence: &Dependence, level: &PathLoop| {
            dependence.signs.get(level.level.dim).is_some_and(|sign| *sign != Sign::Zero)
        };
        let carried = || around.cycles.iter().filter(|dependence| moves(dependence, innermost));
        let latency = |dependence: &&Dependence| match dependence.kind {
            Kind::Accumulation if dependence.sink == path.piece => work.latency,
            Kind::Flow if dependence.sink == path.piece => work.latency + FORWARDING,
            _ => 0.0,
        };
        let is_chain =
            |level| around.cycles.iter().any(|each| moves(each, level) && !moves(each, innermost));
        let jammed = trips(unrolled.iter().filter(|level| !is_chain(level)));
        let (chain, dim) =
            (carried().map(latency).fold(0.0, f64::max) / jammed, innermost.level.dim);

        if let [strip] = unrolled
            && matches!(strip.band.kind, LoopKind::Vector(_))
            && around.fills_lanes
            && (work.is_wavefront || !around.live.iter().any(|dependence| moves(dependence, strip)))
        {
            return (self.in_lanes(machine, strip, dim), chain);
        }
        let is_vectorized = carried().next().is_none()
            && (innermost.trips > UNROLLED || !innermost.is_unknown)
            && around.suits_vectorizer;
        let lanes = if is_vectorized {
            f64::from(machine.loop_vector_bytes) / self.widest(dim) as f64
        } else {
            1.0
        };
        let entries = if is_long(innermost) {
            1.0 / (trips(&path.loops[at..]) * around.pieces as f64)
        } else {
            0.0
        };
        (self.throughput(&path.loops[at..], lanes.max(1.0)) + LOOP_ENTRY * entries, chain)
    }

    fn widest(&self, dim: usize) -> i64 {
        self.path
            .work
            .steps
            .iter()
            .filter(|step| step.varies.has(dim))
            .map(|step| step.bytes)
            .max()
            .unwrap_or(8)
    }

    /// The longest of the times for its arithmetic, its loads and its stores.
    fn bound(&self, arithmetic: f64, moves: impl Fn(&Stream) -> f64) -> f64 {
        let reads =
            self.steps.iter().filter_map(|step| step.read).map(|read| &self.path.work.reads[read]);
        arithmetic
            .max(LOAD * reads.map(&moves).sum::<f64>())
            .max(STORE * self.path.work.writes.iter().map(&moves).sum::<f64>())
    }

    /// In the lanes of a vector, inside a loop over `step`.
    fn in_lanes(&self, machine: Machine, strip: &PathLoop, step: usize) -> f64 {
        let lane = strip.level.dim;
        let lanes = (i64::from(machine.loop_vector_bytes) / self.widest(lane))
            .clamp(1, strip.trips as i64) as f64;
        let arithmetic: f64 =
            self.steps.iter().filter(|each| each.varies.has(lane)).map(|each| each.cycles).sum();
        self.bound(arithmetic / lanes, |stream| {
            registers::transfers(
                stream,
                self.path.scope.strides(stream, self.path.work.depth()),
                [lane, step],
                lanes,
            ) / lanes
        })
    }

    /// `loops` are the one that is vectorized, and the unrolled ones inside it.
    fn throughput(&self, loops: &[PathLoop], lanes: f64) -> f64 {
        let (work, dim) = (self.path.work, loops[0].level.dim);
        let moving =
            self.steps.iter().filter(|step| step.varies.has(dim) || step.reads_accumulator);
        let tests =
            |step: &Step| if step.is_padded && step.read.is_some() { PADDING_TEST } else { 0.0 };
        self.bound(moving.map(|step| step.cycles / lanes + tests(step)).sum(), |stream| {
            let stride = self
                .path
                .scope
                .strides(stream, work.depth())
                .map_or(0.0, |strides| strides[dim].abs());
            // Unrolled loops fill the gaps of a short stride, and share what they do not move.
            let (moved, shared): (Vec<&PathLoop>, Vec<&PathLoop>) =
                loops[1..].iter().partition(|level| stream.varies.has(level.level.dim));
            let covered = stream.bytes * trips(moved);
            // LLVM cannot show that a new loop's addresses do not wrap, so it skips gaps lane by
            // lane.
            let is_field =
                |other: &&Stream| (other.array, &other.strides) == (stream.array, &stream.strides);
            let has_gaps = || {
                dim + 1 != work.depth()
                    && stride > covered * work.streams().filter(is_field).count() as f64
            };
            let per_vector =
                if stream.bends.has(dim) || lanes > 1.0 && (stride > LINE_BYTES || has_gaps()) {
                    2.0 * lanes
                } else if stride <= covered {
                    1.0
                } else {
                    (stride / stream.bytes).min(lanes)
                };
            if stride == 0.0 { 0.0 } else { per_vector / lanes / trips(shared) }
        })
    }
}

/// The strides of opaque accesses are not known. The source's innermost loop is taken to suit them,
/// and any other to miss the cache each time.
fn opaque_cycles(path: &Path) -> f64 {
    let is_moved = path.loops.last().is_some_and(|last| last.level.dim + 1 != path.work.depth());
    path.work.opaque_streams as f64 * if is_moved { NEAR.scattered + FAR.scattered } else { LOAD }
}

/// How many more accesses walk down a column than in the source. Measured, that loses even where the
/// lines stay in the cache.
fn new_walks(path: &Path) -> f64 {
    let strides = || path.work.streams().filter_map(|stream| stream.strides.as_ref());
    let walks = |dim: usize| strides().filter(|strides| strides[dim].abs() > LINE_BYTES).count();
    let mut outwards = path.loops.iter().rev().skip_while(|each| {
        each.trips == ROW_STRIP as f64 || matches!(each.band.kind, LoopKind::Vector(_))
    });
    let innermost = outwards.next().map(|last| walks(last.level.dim));
    innermost.map_or(0, |count| count.saturating_sub(walks(path.work.depth() - 1))) as f64
}

/// Whether a loop stays one. LLVM unrolls the others.
fn is_long(level: &PathLoop) -> bool {
    (level.trips > UNROLLED || level.is_unknown) && level.level.step == 1
}

fn trips<'l>(loops: impl IntoIterator<Item = &'l PathLoop<'l>>) -> f64 {
    loops.into_iter().map(|level| level.trips).product()
}

fn closes_cycle(dependence: &Dependence) -> bool {
    match dependence.kind {
        _ if dependence.source != dependence.sink => dependence.source > dependence.sink,
        Kind::Flow => true,
        Kind::Anti => false,
        Kind::Accumulation | Kind::Output => !dependence.commutes,
    }
}

/// Whether LLVM is likely to vectorize a piece's loop `at`. It seldom pays to scatter a vector.
fn suits_vectorizer(path: &Path, at: usize) -> bool {
    let mut strides =
        path.work.writes.iter().filter_map(|write| path.scope.strides(write, path.work.depth()));
    let scatters = strides.any(|strides| strides[path.loops[at].level.dim].abs() > LINE_BYTES);
    path.work.has_vector_form && !scatters && !path.loops[at + 1..].iter().any(is_long)
}
