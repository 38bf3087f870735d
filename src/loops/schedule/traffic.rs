//! The cache lines that a tree brings into one level of cache.
//!
//! If all that one iteration of a loop touches fits, the loop reuses it, and each line comes in once.
//! If not, every iteration starts cold.

use super::profile::{Stream, Work};
use super::scope::Scope;
use super::tree::{Level, Turn};
use super::tuning::{Cache, LINE_BYTES, STREAM_BYTES, STREAMS};
use crate::loops::model::StatementId;

/// A statement with the loops around it.
pub struct Path<'p> {
    pub statement: StatementId,
    pub work: &'p Work,
    pub loops: Vec<Loop>,
    /// What is outside those loops, and the expansions among them.
    pub scope: Scope,
}

pub struct Loop {
    pub level: Level,
    pub trips: f64,
    /// Whether LLVM cannot know that it is short.
    pub is_unknown: bool,
    /// Equal for the same loop in different paths.
    pub identity: Vec<Turn>,
}

impl Path<'_> {
    pub fn levels(&self) -> Vec<Level> {
        self.loops.iter().map(|each| each.level).collect()
    }

    pub fn innermost(&self) -> Option<&[Turn]> {
        self.loops.last().map(|level| &level.identity[..])
    }
}

pub fn cycles(paths: &[Path], cache: &Cache) -> f64 {
    from_depth(paths, 0, cache)
}

/// The paths share their first `depth` loops.
fn from_depth(paths: &[Path], depth: usize, cache: &Cache) -> f64 {
    // A stage moves its accesses through their bounds, and not by a stride.
    let has_stage = |path: &Path, depth| {
        path.loops.iter().skip(depth).any(|each| path.work.stages.contains(&each.level.dim))
    };
    let fits = |paths: &[Path], depth| {
        !paths.iter().any(|path| has_stage(path, depth))
            && footprint(paths, depth, |_| LINE_BYTES) <= cache.bytes
    };
    let once = |paths: &[Path]| {
        footprint(paths, depth, |streamed| if streamed { cache.streamed } else { cache.scattered })
    };
    if fits(paths, depth) {
        return once(paths);
    }
    let same_loop = |a: &Path, b: &Path| {
        a.loops.get(depth).map(|l| &l.identity) == b.loops.get(depth).map(|l| &l.identity)
    };
    let of_loop = |inside: &[Path]| {
        if inside[0].loops.len() == depth
            || !has_stage(&inside[0], depth) && fits(inside, depth + 1)
        {
            return once(inside);
        }
        let trips = inside.iter().map(|path| path.loops[depth].trips).fold(1.0, f64::max);
        trips * from_depth(inside, depth + 1, cache)
    };
    paths.chunk_by(same_loop).map(of_loop).sum()
}

/// Sums a weight over the lines that the loops from `depth` on touch. Accesses to one array with
/// the same strides and extents count once.
fn footprint(paths: &[Path], depth: usize, weight: impl Fn(bool) -> f64) -> f64 {
    let (mut seen, mut total) = (Vec::new(), 0.0);
    for path in paths {
        for stream in &path.work.streams {
            let Some(strides) = path.scope.strides(stream, path.work.loops.len()) else { continue };
            let mut moves: Vec<(f64, f64)> = path.loops[depth.min(path.loops.len())..]
                .iter()
                .map(|l| movement(l, &strides))
                .collect();
            moves.retain(|&(stride, trips)| stride > 0.0 && trips > 1.0);
            moves.sort_by(|a, b| a.0.total_cmp(&b.0));
            let key = (stream.array, moves);
            if !seen.contains(&key) {
                total += lines(stream, &key.1) * weight(is_streamed(stream, &path.loops, &strides));
                seen.push(key);
            }
        }
    }
    total
}

/// The bytes by which one iteration moves an access, and the iterations.
fn movement(level: &Loop, strides: &[f64]) -> (f64, f64) {
    (strides[level.level.dim].abs() * level.level.step as f64, level.trips)
}

/// `moves` are sorted by stride. One that leaves no gap of a line extends the run of bytes.
fn lines(stream: &Stream, moves: &[(f64, f64)]) -> f64 {
    let (mut run, mut runs) = (stream.bytes, 1.0);
    for &(stride, trips) in moves {
        if stride <= run.max(LINE_BYTES) { run += stride * (trips - 1.0) } else { runs *= trips }
    }
    runs * (run / LINE_BYTES).max(1.0)
}

/// Whether the access runs along a few rows at a time, for long enough to be prefetched.
fn is_streamed(stream: &Stream, loops: &[Loop], strides: &[f64]) -> bool {
    let (mut run, mut rows) = (stream.bytes, 1.0);
    for (stride, trips) in loops.iter().rev().map(|level| movement(level, strides)) {
        if stride <= run.max(LINE_BYTES) {
            run += stride * (trips - 1.0)
        } else {
            rows *= trips
        }
        if rows > STREAMS || run >= STREAM_BYTES {
            break;
        }
    }
    rows <= STREAMS
}
