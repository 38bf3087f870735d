//! The cycles for one run of a schedule.
//!
//! Arithmetic overlaps with the traffic into the first-level cache. The traffic into the second
//! comes on top. A value that several stores share is paid for once in each loop that computes it.
//! Only ratios between schedules of the same statements mean anything.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::profile::Profile;
use super::scope::Scope;
use super::traffic::{self, Path, PathLoop, StreamGroup};
use super::tuning::*;
use super::work::{Step, Stream};
use super::{chains, registers};
use crate::loops::dependences::{Dependence, Kind, PieceId, Sign};
use crate::loops::ir::{Kernel, Leaf, LoopKind, Machine, Schedule, Turn};

/// The innermost loop that LLVM does not unroll, with all that is in it.
struct LastingLoop<'p> {
    pieces: usize,
    live: Vec<&'p Dependence>,
    /// Those that make a loop which carries them run its iterations one by one.
    cycles: Vec<&'p Dependence>,
    /// The cycles of the chain that ends in each piece, if there is such a dependence.
    latencies: FxHashMap<PieceId, f64>,
    suits_vectorizer: bool,
    fills_lanes: bool,
}

/// One instance of a piece, without what its neighbours have computed.
struct InstanceWork<'p> {
    profile: &'p Profile,
    path: &'p Path<'p>,
    steps: Vec<&'p Step>,
    /// The pieces in its innermost loop.
    neighbours: f64,
}

pub fn price(profile: &Profile, machine: Machine, schedule: &Schedule, scope: &Scope) -> f64 {
    let mut leaves = schedule.leaves();
    leaves.retain(|leaf| !profile.work_of(leaf).is_ignored);
    let paths: Vec<Path> = leaves.iter().map(|leaf| path(profile, leaf, scope)).collect();
    let (mut work, mut lasting) = (0.0, FxHashMap::default());
    let lasting_loop =
        |path: &Path| path.loops.iter().rposition(is_long).or(path.loops.len().checked_sub(1));
    let body = |path: &Path| match path.kernel {
        Some(_) => path.innermost(),
        None => path.identity(lasting_loop(path)?),
    };
    for neighbours in paths.chunk_by(|a, b| body(a) == body(b)) {
        // The chains of one loop run beside each other, and beside its other work.
        let (mut busy, mut longest, mut computed) = (0.0, 0.0_f64, FxHashSet::default());
        for path in neighbours {
            let is_new = |step: &&Step| {
                neighbours.len() == 1 || computed.insert((path.work.family, step.origin))
            };
            let steps = path.work.steps.iter().filter(is_new).collect();
            let instance =
                InstanceWork { profile, path, steps, neighbours: neighbours.len() as f64 };
            let at = lasting_loop(path);
            let (cycles, chain) = match (&path.kernel, at) {
                (Some((outside, kernel)), _) => {
                    let scope = path.scope.inside(&path.levels()[..*outside]);
                    (registers::cycles(profile, machine, path.work, kernel, &scope), 0.0)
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
            let (share, tests) = skipping(profile, path, at);
            busy += share * trips(&path.loops) * (cycles + opaque_cycles(path)) + SKIP * tests;
            longest = longest.max(share * trips(&path.loops) * chain);
        }
        work += longest.max(busy);
    }
    let is_sized = profile.shape.is_some();
    work += if is_sized {
        OUTER_ENTRY[usize::from(!profile.is_original)] * entries(profile, &paths)
    } else {
        0.0
    };
    work.max(traffic::cycles(&paths, &NEAR, is_sized)) + traffic::cycles(&paths, &FAR, is_sized)
}

/// A guard on data that the lasting loop does not change is tested outside it. Returns the share of
/// the instances that then run, and the number of tests.
fn skipping(profile: &Profile, path: &Path, lasting: Option<usize>) -> (f64, f64) {
    let Some(guard) = path.work.guard else { return (1.0, 0.0) };
    let outside =
        path.loops.iter().rposition(|each| guard.has(each.level.dim)).map_or(0, |at| at + 1);
    match lasting.is_some_and(|at| outside <= at) {
        true => (profile.density(), trips(&path.loops[..outside])),
        false => (1.0, 0.0),
    }
}

/// How often a loop is entered that has a lasting one inside.
fn entries(profile: &Profile, paths: &[Path]) -> f64 {
    let mut seen = FxHashSet::default();
    let mut of = |path: &Path| {
        let inner = path.kernel.as_ref().map(|(_, kernel)| kernel.dims().count());
        let lasting = path.loops.iter().rposition(is_long);
        let end = inner.map_or(lasting.unwrap_or(0), |count| path.loops.len() - count);
        let own = (0..end).filter(|&at| seen.insert(path.identity(at)));
        let (share, tests) = skipping(profile, path, lasting);
        let counts = own.map(|at| trips(&path.loops[..at]));
        counts.map(|count| if count < tests { count } else { share * count }).sum::<f64>()
    };
    paths.iter().map(&mut of).sum()
}

fn path<'p>(profile: &'p Profile, leaf: &Leaf<'p>, scope: &Scope) -> Path<'p> {
    let (work, mut loops, mut around) = (profile.work_of(leaf), Vec::new(), scope.clone());
    for band in leaf.bands() {
        let level = work.level(band);
        let trips = (around.extent(level.dim, work.trips_inside(level.dim, around.fixed))
            / level.step as f64)
            .max(1.0);
        let is_long = around.tile(level.dim).is_none_or(|tile| tile as f64 > UNROLLED);
        let is_ragged = profile.shape.is_some() && work.ragged.has(level.dim);
        let is_unknown = (work.unknown.has(level.dim) || is_ragged) && trips > 1.0 && is_long;
        // LLVM can turn an innermost loop that adds the same term each time into a product.
        let vanishes =
            profile.is_original && level.dim + 1 == work.depth() && work.ignores(level.dim);
        let (trips, is_unknown) = if vanishes { (1.0, false) } else { (trips, is_unknown) };
        loops.push(PathLoop { band, level, trips, is_unknown });
        around = around.inside(&[level]);
    }
    let (scope, mut streams) = (scope.under(leaf.mappings(), work), Vec::<StreamGroup>::new());
    let kernel = Kernel::read(&leaf.path, &work.indices)
        .map(|(start, kernel)| (leaf.path[..start].iter().filter_map(Turn::band).count(), kernel));
    let in_place = kernel.as_ref().map(|(_, kernel)| registers::read_in_place(work, kernel));
    for (number, stream) in work.streams().enumerate() {
        let cell = [stream.field, stream.field + stream.bytes];
        let is_known = |known: &&mut StreamGroup| {
            (known.stream.array, &known.stream.strides) == (stream.array, &stream.strides)
        };
        match streams.iter_mut().find(is_known) {
            Some(known) => known.cell = traffic::hull(known.cell, cell),
            None => {
                streams.extend(scope.distances(stream, work.depth()).map(|strides| StreamGroup {
                    stream,
                    strides,
                    cell,
                    is_copied: in_place.as_ref().is_some_and(|all| !all.contains(&number)),
                    // A line comes in if any of its elements is needed.
                    share: if stream.is_guarded { (2.0 * profile.density()).min(1.0) } else { 1.0 },
                }))
            }
        }
    }
    Path { piece: profile.id(leaf.slice), work, loops, kernel, scope, streams }
}

impl<'p> LastingLoop<'p> {
    fn of(profile: &'p Profile, paths: &[Path], any: &Path, at: usize) -> Self {
        let inside = || paths.iter().filter(|other| other.identity(at) == any.identity(at));
        let group: Vec<PieceId> = inside().map(|other| other.piece).sorted().collect();
        let live = any.scope.inside(&any.levels()[..at]).live(profile, &group);
        let cycles = Vec::from_iter(live.iter().copied().filter(|own| closes_cycle(profile, own)));
        let (dim, mut latencies) = (any.loops[at].level.dim, FxHashMap::default());
        if cycles.iter().any(|each| each.signs.get(dim).is_some_and(|&sign| sign != Sign::Zero)) {
            for (_, body) in &inside().chunk_by(|other| other.innermost()) {
                let (ids, works): (Vec<_>, Vec<_>) = body.map(|own| (own.piece, own.work)).unzip();
                latencies.extend(ids.into_iter().zip(chains::latencies(&works, dim)));
            }
        }
        Self {
            pieces: group.len(),
            cycles,
            latencies,
            live,
            suits_vectorizer: inside().all(|other| suits_vectorizer(profile, other, at))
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
            _ if dependence.source != path.piece => 0.0,
            Kind::Accumulation => around.latencies[&path.piece],
            // LLVM may keep the element in a register, and some processors forward it at once.
            Kind::Flow if self.profile.is_original && work.writes_move(innermost.level.dim) => {
                around.latencies[&path.piece]
            }
            Kind::Flow => around.latencies[&path.piece] + FORWARDING,
            _ => 0.0,
        };
        let is_chain = |level: &PathLoop| {
            level.level.dim == innermost.level.dim
                || around.cycles.iter().any(|each| moves(each, level) && !moves(each, innermost))
        };
        let jammed = trips(unrolled.iter().filter(|level| !is_chain(level)));
        let (mut chain, dim) =
            (carried().map(latency).fold(0.0, f64::max) / jammed, innermost.level.dim);
        let (is_original, is_sized) = (self.profile.is_original, self.profile.shape.is_some());
        let starts_anew = |outer: &PathLoop| !around.cycles.iter().any(|each| moves(each, outer));
        if is_original
            && path.loops[..at].iter().rfind(|own| own.trips > 1.01).is_none_or(starts_anew)
        {
            chain *= innermost.trips / (innermost.trips + OVERLAPPED_STEPS);
        }
        if work.guard.is_some_and(|guard| guard.has(dim)) && is_sized {
            let is_stored = !is_original && work.writes.iter().any(|own| !own.varies.has(dim));
            chain = self.profile.density() * chain.max(if is_stored { FORWARDING } else { 0.0 });
        }
        let scalar = self.throughput(machine, &path.loops[at..], 1.0);

        if let [strip] = unrolled
            && let LoopKind::Vector(width) = strip.band.kind
            && around.fills_lanes
            && (work.is_wavefront || !around.live.iter().any(|dependence| moves(dependence, strip)))
        {
            let length = path.scope.extent(strip.level.dim, work.trips[strip.level.dim]);
            let rest = if is_sized { length % width as f64 / length } else { 0.0 };
            let entries = if is_sized { LOOP_ENTRY / trips(&path.loops[at..]) } else { 0.0 };
            // Each step starts a row, or else each lane does in its first step.
            let evicted = |dim: usize| {
                work.writes.iter().filter(|own| path.scope.evicts(work, own, dim)).count() as f64
            };
            let rows = evicted(dim) / length.min(width as f64)
                + evicted(strip.level.dim) / innermost.trips;
            let entries = if is_sized { entries + CONFLICT * rows } else { entries };
            if is_sized && length >= width as f64 && work.keeps_operands(strip.level.dim, dim) {
                let covered = (length / width as f64).ceil() * width as f64 / length;
                return (covered * (self.in_lanes(machine, strip, dim) + entries), chain);
            }
            // A strip that is not full is a scalar loop.
            let partial = scalar + 1.0 + SOURCE_ENTRY[1] / (length % width as f64).max(1.0);
            return (
                self.in_lanes(machine, strip, dim) * (1.0 - rest) + partial * rest + entries,
                chain,
            );
        }
        let is_vectorized = carried().next().is_none()
            && (is_sized || innermost.trips > UNROLLED || !innermost.is_unknown)
            && around.suits_vectorizer;
        let lanes = f64::from(machine.loop_vector_bytes) / self.widest(dim) as f64;
        let waits = |level: &PathLoop| {
            let is_strip =
                path.levels().iter().any(|own| own.dim == level.level.dim && own.step > 1);
            let is_fed = |each: &&Dependence| {
                each.kind == Kind::Flow && moves(each, level) && !moves(each, innermost)
            };
            is_strip && around.cycles.iter().any(is_fed)
        };
        let in_lanes = |lanes: f64| self.throughput(machine, &path.loops[at..], lanes.max(1.0));
        let (cycles, has_vectors) = match is_vectorized && lanes > 1.0 {
            true if is_sized && innermost.is_unknown => {
                let (all, is_small) = (innermost.trips, self.steps.len() <= INTERLEAVED_STEPS);
                let (copies, fewest) =
                    if is_small { (INTERLEAVED, EPILOGUE_LANES[0]) } else { (1.0, 1.0) };
                let few = lanes.clamp(fewest, EPILOGUE_LANES[1]);
                let [rest, last] = [(copies * lanes).max(few), few].map(|step| all % step);
                let vectors =
                    (all - rest) * in_lanes(lanes) + (rest - last) * in_lanes(few.min(lanes));
                (((vectors + last * scalar) / all).min(scalar), all >= few)
            }
            true if is_original => (in_lanes(lanes).min(scalar), true),
            true => (in_lanes(lanes), true),
            false => (scalar, false),
        };
        let is_held_up =
            2.0 * cycles > scalar && self.steps.len() > HIDDEN_CHAIN && unrolled.iter().any(waits);
        let cycles = if is_held_up { JAMMED_CHAIN * cycles } else { cycles };
        let entry = match is_original {
            _ if !is_long(innermost) => 0.0,
            // What stays the same in a vector loop is loaded and broadcast before it.
            true if has_vectors => {
                let fixed =
                    work.reads.iter().filter(|own| own.strides.is_some() && !own.varies.has(dim));
                SOURCE_ENTRY[1] + BROADCAST * fixed.count().saturating_sub(1) as f64
            }
            true => SOURCE_ENTRY[0],
            false => LOOP_ENTRY,
        };
        (cycles + entry / (trips(&path.loops[at..]) * around.pieces as f64), chain)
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
        let work = self.path.work;
        let kept = work.kept_reads(lane, step).count() as f64 * strip.trips / lanes;
        let is_kept = self.profile.shape.is_some()
            && work.keeps_operands(lane, step)
            && kept < f64::from(machine.vector_registers);
        self.bound(arithmetic / lanes, |stream| {
            if is_kept && !stream.varies.has(step) {
                return 0.0;
            }
            registers::transfers(
                stream,
                self.path.scope.strides(stream, self.path.work.depth()),
                [lane, step],
                lanes,
            ) / lanes
        })
    }

    /// `loops` are the one that is vectorized, and the unrolled ones inside it.
    fn throughput(&self, machine: Machine, loops: &[PathLoop], lanes: f64) -> f64 {
        let (work, dim) = (self.path.work, loops[0].level.dim);
        let moving =
            self.steps.iter().filter(|step| step.varies.has(dim) || step.reads_accumulator);
        let tests =
            |step: &Step| if step.is_padded && step.read.is_some() { PADDING_TEST } else { 0.0 };
        // Scalar code skips what a guard rules out. Vectors compute it, and store under a mask.
        let is_tested = work.guard.is_some_and(|guard| guard.has(dim));
        let share = |is_guarded: bool| {
            if is_tested && is_guarded && lanes == 1.0 { self.profile.density() } else { 1.0 }
        };
        let masked = work.writes.iter().filter(|write| {
            is_tested && lanes > 1.0 && write.varies.has(dim) && write.strides.is_some()
        });
        let stores: f64 =
            masked.map(|write| registers::masked_store(machine, write.bytes, lanes) / lanes).sum();
        let is_free = |step: &Step| step.is_extension && self.profile.is_original;
        // The copies in an unrolled loop share what that does not change.
        let copies = |step: &Step| {
            let shares =
                |own: &&PathLoop| !step.varies.has(own.level.dim) && !step.reads_accumulator;
            trips(loops[1..].iter().filter(shares))
        };
        let cycles = |step: &&Step| {
            share(step.is_guarded) * (step.cycles / lanes + tests(step)) / copies(step)
        };
        let arithmetic: f64 = moving.filter(|step| !is_free(step)).map(cycles).sum();
        // A scalar loop also counts and branches.
        let least = if lanes == 1.0 && self.profile.shape.is_some() {
            SCALAR_STEP / self.neighbours
        } else {
            0.0
        };
        self.bound((arithmetic + stores).max(least), |stream| {
            let stride = stride(self.profile, self.path, stream, dim);
            // Unrolled loops fill the gaps of a short stride, and share what they do not move.
            let (moved, shared): (Vec<&PathLoop>, Vec<&PathLoop>) =
                loops[1..].iter().partition(|level| stream.varies.has(level.level.dim));
            let fills = |level: &&PathLoop| {
                self::stride(self.profile, self.path, stream, level.level.dim) < stride
            };
            let covered = stream.bytes * trips(moved.into_iter().filter(fills));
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
            if stride == 0.0 {
                0.0
            } else {
                share(stream.is_guarded) * per_vector / lanes / trips(shared)
            }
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
        each.trips == ROW_STRIP as f64 && !each.is_unknown
            || matches!(each.band.kind, LoopKind::Vector(_))
    });
    if path.loops.last().is_some_and(|last| last.level.dim + 1 == path.work.depth())
        && path.loops.iter().all(|each| each.level.step == 1)
    {
        return 0.0;
    }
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

fn closes_cycle(profile: &Profile, dependence: &Dependence) -> bool {
    match dependence.kind {
        _ if profile.work(dependence.source).is_delay => false,
        _ if dependence.source != dependence.sink => dependence.source > dependence.sink,
        Kind::Flow => true,
        Kind::Anti => false,
        Kind::Accumulation | Kind::Output => !dependence.commutes,
    }
}

/// As the code has it. For the original, LLVM adds a loop in which an unknown stride is one element.
fn stride(profile: &Profile, path: &Path, stream: &Stream, dim: usize) -> f64 {
    let is_dense = stream.distances.as_ref().is_some_and(|all| all[dim] == stream.bytes);
    match profile.is_original && is_dense {
        true => stream.bytes,
        false => path.scope.strides(stream, path.work.depth()).map_or(0.0, |all| all[dim].abs()),
    }
}

/// Whether LLVM is likely to vectorize a piece's loop `at`. It seldom pays to scatter a vector.
fn suits_vectorizer(profile: &Profile, path: &Path, at: usize) -> bool {
    let dim = path.loops[at].level.dim;
    let scatters = path.work.writes.iter().any(|own| stride(profile, path, own, dim) > LINE_BYTES);
    // It has no form for an access under a mask to one and the same element.
    let is_fixed = |own: &Stream| own.strides.is_some() && !own.varies.has(dim);
    // The original may gather it, but new code has no gathers.
    let is_masked = |read: &Stream| read.is_guarded && is_fixed(read) && !profile.is_original;
    let is_conditional = path.work.guard.is_some_and(|guard| guard.has(dim))
        && (path.work.writes.iter().any(is_fixed) || path.work.reads.iter().any(is_masked))
        || path.work.reads.iter().any(|read| read.chosen.has(dim) && is_fixed(read));
    path.work.has_vector_form
        && !scatters
        && !is_conditional
        && !path.loops[at + 1..].iter().any(is_long)
}
