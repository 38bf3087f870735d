//! The cache lines that a schedule brings into one level of cache.
//!
//! If all that one iteration of a loop touches fits, the loop reuses it, and each line comes in once.
//! If not, every iteration starts cold.

use std::ops::Range;

use super::scope::Scope;
use super::tuning::{CACHE_WAY, Cache, LINE_BYTES, STREAM_BYTES, STREAMS};
use super::work::{Stream, Work};
use crate::loops::dependences::PieceId;
use crate::loops::ir::{Band, Kernel, Level};

/// A piece with the loops around it.
pub struct Path<'p> {
    pub piece: PieceId,
    pub work: &'p Work,
    pub loops: Vec<PathLoop<'p>>,
    /// With the number of loops outside it.
    pub kernel: Option<(usize, Kernel)>,
    /// What is outside those loops, and the expansions among them.
    pub scope: Scope,
    pub streams: Vec<StreamGroup<'p>>,
}

/// The accesses to an array or a buffer that move alike.
pub struct StreamGroup<'p> {
    pub stream: &'p Stream,
    pub strides: Vec<f64>,
    /// From the first of their fields to the end of the last.
    pub cell: [f64; 2],
    /// Whether a kernel has it in registers or in a buffer, so that its rows cannot conflict.
    pub is_copied: bool,
    /// Of the instances, those that make it.
    pub share: f64,
}

pub fn hull(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub struct PathLoop<'p> {
    pub band: &'p Band,
    pub level: Level,
    pub trips: f64,
    /// Whether LLVM cannot know that it is short.
    pub is_unknown: bool,
}

impl Path<'_> {
    pub fn levels(&self) -> Vec<Level> {
        self.loops.iter().map(|each| each.level).collect()
    }

    /// Equal for the same loop in different paths.
    pub fn identity(&self, depth: usize) -> Option<*const Band> {
        self.loops.get(depth).map(|each| std::ptr::from_ref(each.band))
    }

    pub fn innermost(&self) -> Option<*const Band> {
        self.identity(self.loops.len().checked_sub(1)?)
    }
}

/// With `is_warm`, the cache still has all that fits into it from the last run.
pub fn cycles(paths: &[Path], cache: &Cache, is_warm: bool) -> f64 {
    if is_warm && occupied(paths, 0) <= cache.bytes { 0.0 } else { from_depth(paths, 0, cache) }
}

/// The bytes of cache that the loops from `depth` on need. Rows that are a power of two apart can use
/// only some of its sets.
fn occupied(paths: &[Path], depth: usize) -> f64 {
    footprint(paths, depth, |walk| {
        let (mut run, mut period) = (LINE_BYTES, 0);
        for &(stride, trips) in walk.moves {
            match stride <= run {
                true => run += stride * (trips - 1.0),
                // Their greatest common divisor with `CACHE_WAY`, which is a power of two.
                false => {
                    period = CACHE_WAY.min(1 << (period | stride as i64).trailing_zeros().min(32))
                }
            }
        }
        LINE_BYTES * if walk.group.is_copied { 1.0 } else { (period as f64 / run).max(1.0) }
    })
}

/// The paths share their first `depth` loops.
fn from_depth(paths: &[Path], depth: usize, cache: &Cache) -> f64 {
    // A block moves its accesses through their bounds, and not by a stride.
    let has_block = |path: &Path, depth| {
        path.loops.iter().skip(depth).any(|each| path.work.blocks.contains(&each.level.dim))
    };
    let fits = |paths: &[Path], depth| {
        !paths.iter().any(|path| has_block(path, depth)) && occupied(paths, depth) <= cache.bytes
    };
    let once = |paths: &[Path]| {
        footprint(paths, depth, |Walk { group, cell, path, .. }| {
            let is_streamed = is_streamed(cell, &path.loops, &group.strides);
            // What the loop around does not move stays in a register.
            let mut loops = path.loops.iter().skip(depth.saturating_sub(1));
            let is_moved = depth == 0 || loops.any(|each| group.strides[each.level.dim] != 0.0);
            f64::from(is_moved)
                * group.share
                * if is_streamed { cache.streamed } else { cache.scattered }
        })
    };
    if fits(paths, depth) {
        return once(paths);
    }
    let same_loop = |a: &Path, b: &Path| a.identity(depth) == b.identity(depth);
    let of_loop = |inside: &[Path]| {
        if inside[0].loops.len() == depth
            || !has_block(&inside[0], depth) && fits(inside, depth + 1)
        {
            return once(inside);
        }
        let trips = inside.iter().map(|path| path.loops[depth].trips).fold(1.0, f64::max);
        trips * from_depth(inside, depth + 1, cache)
    };
    paths.chunk_by(same_loop).map(of_loop).sum()
}

/// Sums a weight over the lines that the loops from `depth` on touch. Accesses to one array with
/// the same strides and nearly the same extents count once.
fn footprint(paths: &[Path], depth: usize, weight: impl Fn(Walk) -> f64) -> f64 {
    // Each walk has a range of `moves`. This runs for every sample of every schedule, so it allocates little.
    let mut walks = Vec::<(Range<usize>, [f64; 2], &Path, &StreamGroup)>::with_capacity(16);
    let mut moves = Vec::<Move>::with_capacity(64);
    for path in paths {
        for sweep in &path.streams {
            let (inside, start) = (&path.loops[depth.min(path.loops.len())..], moves.len());
            let all = inside.iter().map(|each| movement(each, &sweep.strides));
            moves.extend(all.filter(|&(stride, trips)| stride > 0.0 && trips > 1.01));
            moves[start..].sort_by(|a, b| a.0.total_cmp(&b.0));
            let known = walks.iter_mut().find(|(range, .., known)| {
                known.stream.array == sweep.stream.array
                    && is_alike(&moves[range.clone()], &moves[start..])
            });
            let Some((_, cell, _, known)) = known else {
                walks.push((start..moves.len(), sweep.cell, path, sweep));
                continue;
            };
            if known.strides == sweep.strides {
                *cell = hull(*cell, sweep.cell);
            }
            moves.truncate(start);
        }
    }
    let weighted = walks.into_iter().map(|(range, [start, end], path, sweep)| {
        let moves = &moves[range];
        // Fields that lie far apart have a line each.
        let fields = paths
            .iter()
            .flat_map(|path| path.work.streams())
            .filter(|each| each.array == sweep.stream.array);
        let cell = if end - start > LINE_BYTES {
            (end - start).min(fields.count() as f64 * LINE_BYTES)
        } else {
            end - start
        };
        lines(cell, moves) * weight(Walk { group: sweep, moves, cell, path })
    });
    weighted.sum()
}

/// How some loops move through an array.
struct Walk<'w> {
    group: &'w StreamGroup<'w>,
    moves: &'w [Move],
    cell: f64,
    path: &'w Path<'w>,
}

/// The stride and the trips of a loop that moves through an array.
type Move = (f64, f64);

fn is_alike(first: &[Move], second: &[Move]) -> bool {
    let is_close = |(x, y): (&Move, &Move)| x.0 == y.0 && (x.1 - y.1).abs() <= x.1 / 20.0;
    first.len() == second.len() && first.iter().zip(second).all(is_close)
}

/// The bytes by which one iteration moves an access, and the iterations.
fn movement(level: &PathLoop, strides: &[f64]) -> (f64, f64) {
    (strides[level.level.dim].abs() * level.level.step as f64, level.trips)
}

/// `moves` are sorted by stride. One that leaves no gap of a line extends the run of bytes. One
/// that stays among the rows of the last adds only the rows by which it goes beyond them, as in a
/// skewed loop.
fn lines(cell: f64, moves: &[Move]) -> f64 {
    let (mut run, mut planes, mut rows) = (cell, 1.0, (0.0, 1.0));
    for &(stride, trips) in moves {
        if stride <= run.max(LINE_BYTES) {
            run += stride * (trips - 1.0);
        } else if stride < rows.0 * rows.1 && stride % rows.0 <= run {
            rows.1 += (stride / rows.0).floor() * (trips - 1.0);
        } else {
            (planes, rows) = (planes * rows.1, (stride, trips));
        }
    }
    planes * rows.1 * (run / LINE_BYTES).max(1.0)
}

/// Whether the access runs along a few rows at a time, for long enough to be prefetched.
fn is_streamed(cell: f64, loops: &[PathLoop], strides: &[f64]) -> bool {
    let (mut run, mut rows) = (cell, 1.0);
    for (stride, trips) in loops.iter().rev().map(|level| movement(level, strides)) {
        if stride <= run.max(LINE_BYTES) {
            run += stride * (trips - 1.0)
        } else {
            rows *= trips
        }
        if rows > STREAMS || run > cell && run >= STREAM_BYTES {
            break;
        }
    }
    rows <= STREAMS
}
