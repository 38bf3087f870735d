//! The cost model's constants. Times are in cycles.
//!
//! LLVM reports the same cache sizes for every x86, and the build host says nothing of where the
//! program will run. So these are fixed, and on the small side of current server cores. Those that
//! name no measurement are round figures for such a core, checked as a whole by `make bench`.

use crate::loops::ir::{Class, Operation, OperationKind};

/// Stands for every size that is known only at run time.
pub const NOMINAL_SIZE: f64 = 1000.0;

/// The same for the loops of nests that are up to three, four, five, and more loops deep.
pub const NOMINAL_TRIPS: [f64; 4] = [NOMINAL_SIZE, 400.0, 100.0, 48.0];

/// The same for the width of a filter.
pub const WINDOW: f64 = 5.0;

/// Stands for the share of instances whose guard on data holds.
pub const NOMINAL_DENSITY: f64 = 0.25;

/// How much faster than the source's order another must be modelled, to be worth the risk.
pub const MARGIN: f64 = 1.3;

/// Of two new orders that are priced closer than this, the simpler is taken. A column walk that was
/// priced 2% lower in strips than interchanged ran up to 1.9 times slower.
pub const TIE: f64 = 1.05;

/// A register tile comes nearer to its price than a plain loop, which reloads its accumulators. So it
/// wins against new orders that are priced up to this much lower. With AVX2, one that had lost such
/// a choice ran 1.8 times faster.
pub const TILE_EDGE: f64 = 1.2;

pub const LINE_BYTES: f64 = 64.0;

/// A level of cache, with the time to bring one line into it.
pub struct Cache {
    pub bytes: f64,
    /// For a line that the prefetcher sees coming.
    pub streamed: f64,
    /// For one of a walk down a column, which also misses the TLB.
    pub scattered: f64,
}

pub const NEAR: Cache = Cache { bytes: 32.0 * 1024.0, streamed: 2.0, scattered: 3.0 };
pub const FAR: Cache = Cache { bytes: 512.0 * 1024.0, streamed: 3.0, scattered: 8.0 };

/// Rows that the prefetcher follows at once.
pub const STREAMS: f64 = 16.0;

/// The shortest run of bytes that the prefetcher helps with.
pub const STREAM_BYTES: f64 = 512.0;

/// Throughput and latency of an integer operation.
pub const SIMPLE: (f64, f64) = (0.34, 1.0);
pub const LOAD: f64 = 0.5;
pub const STORE: f64 = 1.0;

/// From a store to a load of the same element.
pub const FORWARDING: f64 = 5.0;

/// To enter a vectorized loop and to run its remainder.
pub const LOOP_ENTRY: f64 = 15.0;

/// LLVM unrolls loops of constant length up to about this, and vectorizes the one around them.
pub const UNROLLED: f64 = 16.0;

/// Tile sizes of the two innermost loops, and a strip of the innermost within its tile.
///
/// The first keeps rows long, which LLVM's vectorizer needs. The second is for transposes: of tiles
/// from 32 to 1024, with and without strips, it alone gained at every size from 512 to 4,000, powers
/// of two included.
pub const TILES: [([i64; 2], Option<i64>); 2] = [([32, 512], None), ([512, 512], Some(8))];

/// For stencils of one, two and three dimensions: the lag over one tile of time steps, and the width
/// of a tile in space. That is in bytes, or in rows where it cuts through planes. Halving or doubling
/// either moved the gain on Jacobi, FDTD and heat stencils by less than a fifth.
pub const STENCIL_TILES: [(i64, i64); 3] = [(64, 8192), (32, 4096), (6, 48)];

/// The most that one time step may lag behind the last.
pub const STENCIL_LAG: i128 = 8;

/// The same for the rows of a wavefront in vectors. What a row loads has long been stored.
pub const VECTOR_LAG: i128 = 16;

/// The shortest rows for such a wavefront, whose two ends run in scalar code.
pub const MIN_WAVE: i128 = 512;

/// Below this size of one array, or this number of steps, tiles in time gain nothing. With
/// 1.4 MiB, they lost 8%.
pub const MIN_STENCIL_BYTES: i128 = 3 << 20;
pub const MIN_STEPS: i128 = 4;

/// Sums in one block of a left-looking factorization, and steps in one of a right-looking one.
pub const LEFT_LOOKING_BLOCK: i64 = 32;
pub const RIGHT_LOOKING_BLOCK: i64 = 64;

/// Rows that are jammed into one loop, or that stay in the cache from one pass over them to the next.
pub const ROW_STRIP: i64 = 8;

/// The same for a body that is too large for LLVM's vectorizer. More would take too long to compile.
pub const NARROW_STRIP: i64 = 4;

/// The steps that one transposition serves. Shuffles within 16 bytes are the cheapest everywhere.
pub fn transposed_steps(element_bytes: i64, lanes: i64) -> Option<i64> {
    Some((16 / element_bytes).min(4)).filter(|&steps| steps > 1 && lanes % steps == 0)
}

/// Copies of a scratch row. Every register tile's extent divides this, but for 64 lanes.
pub const TEMPORARY_STRIP: i64 = 96;

/// The most rows that a fused nest lags behind the one before it.
pub const FUSION_LAG: i64 = 32;

/// The shortest rows for fusion. On rows of 70, it lost 14%.
pub const MIN_FUSED_ROW: i128 = 128;

/// The most rows of a contracted array.
pub const CONTRACTED_ROWS: i64 = 128;

/// The least iterations of a loop that threads share, and the least instances inside it. A team
/// takes about 2 µs to start, and a kernel does this much in about 12.
pub const MIN_SHARED_TRIPS: f64 = 16.0;
pub const MIN_SHARED_WORK: i128 = 1 << 18;
/// A strip of 96 rows has twelve of the tallest.
pub const MIN_SHARED_REGISTER_TILES: f64 = 8.0;

/// The smallest tile of a wavefront that threads share: its rows, and the elements of a row.
pub const WAVE_TILE: [i64; 2] = [16, 64];

/// The same where the rows lag far behind each other.
pub const VECTOR_WAVE_TILE: [i64; 2] = [8, 256];

/// The least time for such a tile. Threads meet after each diagonal.
pub const MIN_WAVE_CYCLES: f64 = 30_000.0;

/// How much slower one thread may get, for a schedule that several can share.
pub const SHARING_COST: f64 = 1.5;

/// The tile of an inner loop that is moved outwards, for threads to share it.
pub const SHARED_TILE: i64 = 128;

/// Tile sizes for expanded scalars. Every register tile's extent divides them.
pub const STRIPS: [i64; 3] = [576, 384, 192];

/// Another for rows that are read once, which stream better in long pieces, and the most bytes that it may
/// take of the first cache.
pub const LONG_STRIP: (i64, i64) = (2304, 20 << 10);

/// For all scalars that are expanded at one time.
pub const EXPANSION_BYTES: i64 = 4 << 20;

/// A kernel's possible rows, and vectors in a row.
pub const ROWS: [i64; 4] = [2, 4, 6, 8];
pub const VECTORS: [i64; 4] = [1, 2, 3, 4];

/// Steps of a kernel between a load and a store of its accumulators.
pub const KERNEL_DEPTH: i64 = 256;

/// The same where an operand is read in place, from a new row in each step.
pub const STREAMING_DEPTH: i64 = 8;

/// For the operands packed along the lanes, which must stay in the second-level cache.
pub const LANE_PACK_BYTES: i64 = 256 << 10;

/// For the operands packed along the rows. The larger, the less often the others are packed again.
pub const ROW_PACK_BYTES: i64 = 2 << 20;

/// The most elements from lane to lane that are loaded as whole vectors and shuffled.
pub const SHUFFLED: i64 = 4;

/// Rows from the one that is packed to the one that is prefetched.
pub const PACK_AHEAD: i128 = 4;

/// To pack one element.
pub const PACK: f64 = 1.5;

/// Instances below which the checks and the buffers cost more than is gained.
pub const MIN_WORK: i128 = 16_384;

/// The same where tiling is the gain, since less data than this stays in the cache anyway.
pub const MIN_TILED_WORK: i128 = 131_072;

/// The same, for one call of a kernel inside other loops.
pub const MIN_KERNEL_WORK: i128 = 4_096;

/// Cycles for each element of a padded read in a plain loop, which tests its subscripts lane by lane.
/// A 9×9 filter took 1.0 there, and 0.25 in a kernel.
pub const PADDING_TEST: f64 = 0.5;

/// Iterations below which a loop that was moved behaves unlike the model's nominal one.
pub const MIN_TRIPS: i128 = 8;

/// The same for a kernel whose sums go through a buffer. With 9 steps it lost 19%, and with 16 it
/// gained 89%.
pub const MIN_EXPANDED_STEPS: i128 = 12;

/// The same for the inner one of two sums, which is often the width of a filter.
pub const MIN_TAPS: i128 = 3;

/// The same for a chain that a kernel breaks by gathering. The processor overlaps shorter ones by
/// itself: on rows of 20, such a kernel lost 7%. It holds for the bulk of a block too.
pub const MIN_CHAIN: i128 = 64;

/// Iterations of a loop whose bound depends on data.
const DATA_TRIPS: f64 = 32.0;

/// Throughput and latency.
pub fn timing(operation: &Operation) -> (f64, f64) {
    use OperationKind::*;
    match &operation.kind {
        Division => (4.0, 14.0),
        Root => (8.0, 20.0),
        Library => (30.0, 50.0),
        IntegerProduct => (0.5, 3.0),
        Lookup => (LOAD, FORWARDING),
        Sum | Product | MultiplyAdd | FromInteger | Conversion => (0.5, 4.0),
        // It folds into the operation that uses it.
        Negation => (0.0, 0.0),
        Subregion { operations, loops } => {
            let once: f64 = operations.iter().map(|each| timing(each).0).sum();
            let cycles = once * DATA_TRIPS.powi(*loops.min(&3) as i32);
            (cycles, cycles)
        }
        _ if matches!(operation.ty.class, Class::Bool | Class::Integer) => SIMPLE,
        Simple | Select | Comparison => (0.5, 2.0),
    }
}

// The constants from here on choose among versions. `make bench ARGS=shapes/` checks them.

/// Shapes that each version is priced on.
pub const FEWEST_SAMPLES: usize = 48;
pub const MOST_SAMPLES: usize = 1200;

/// A sample's extents are each below one of these. In a share of the samples they are all the same,
/// and a share of them is a power of two.
pub const LONGEST: [f64; 5] = [8.0, 64.0, 1e3, 4e3, 1e6];
pub const SQUARE_SHARE: f64 = 0.2;
pub const ROUND_SHARE: f64 = 0.2;
pub const MOST_INSTANCES: f64 = 1e11;

/// Each sample is priced for each of these, if some statement has a guard on data. Guards on
/// single stores, as that of a maximum's position, are taken to have the second.
pub const DENSITIES: [f64; 3] = [0.0, 0.1, 1.0];

/// The extents that the search is repeated for: all of them, or one of the first few.
pub const SMALL_PROBES: [i128; 2] = [16, 6];
pub const NARROW_PROBES: [i128; 2] = [1, 4];
pub const USUAL_PROBE: i128 = 200;
pub const PROBED_EXTENTS: usize = 4;

/// The length of the rows for which a nest is searched again if it gains nothing on long ones: a strip,
/// and a remainder. At least so many of its reads must be the same for all rows.
pub const SHORT_ROW: i128 = 11;
pub const KEPT_OPERANDS: usize = 3;

/// How much slower than its price a new version may well be, and how much more than a gain such a
/// loss then counts.
pub const DOUBT: f64 = 1.25;
pub const LOSS_WEIGHT: f64 = 12.0;

/// The least gain of a recipe where its demand holds. Its own measurements have shown that.
pub const SURE_GAIN: f64 = 1.5;

/// The gain over another version that is needed to take a shape from it, if the original takes so
/// many cycles there. The choice for large extents has been tuned by measurements.
pub const OVERRIDE: f64 = 1.3;
pub const OVERRIDE_FROM: f64 = 3e6;

/// How much more it counts to fall short of that.
pub const OVERRIDE_WEIGHT: f64 = 4.0;

/// What a comparison, a rule and a version must add to the logarithm of the geomean gain.
pub const TEST_WORTH: f64 = 0.002;
pub const RULE_WORTH: f64 = 0.012;
pub const VERSION_WORTH: f64 = 0.03;

/// Before a new version's first loop: the call, one check, the test for traps, a claim of scratch
/// memory, the check of rows, and each row in that.
pub const CALL: f64 = 45.0;
pub const CHECK: f64 = 6.0;
pub const TRAP_TEST: f64 = 20.0;
pub const CLAIM: f64 = 70.0;
pub const ROWS_CHECK: f64 = 200.0;
pub const ROW_CHECK: f64 = 6.0;

/// To enter a loop of the original: scalar, and vectorized. And the same for a loop with another
/// inside, in the original and in new code.
pub const SOURCE_ENTRY: [f64; 2] = [2.0, 6.0];
pub const OUTER_ENTRY: [f64; 2] = [2.0, 8.0];

/// More for each further operand that a vectorized one broadcasts.
pub const BROADCAST: f64 = 1.0;

/// Steps of a chain after which the processor overlaps only half of it with the next chain.
pub const OVERLAPPED_STEPS: f64 = 50.0;

/// LLVM's main vector loop takes so many vectors at once. What it leaves runs in up to so many lanes.
pub const INTERLEAVED: f64 = 4.0;
pub const EPILOGUE_LANES: [f64; 2] = [4.0, 8.0];

/// For a body with more steps than this, it takes one.
pub const INTERLEAVED_STEPS: usize = 20;

/// The least for one iteration of a scalar loop.
pub const SCALAR_STEP: f64 = 0.8;

/// A test on data that skips a loop.
pub const SKIP: f64 = 1.5;

/// How much longer the steps of a register tile take under masks.
pub const MASKED_STEP: f64 = 1.8;

/// To fetch a mask from the stack, and blend under it.
pub const SPILLED_MASK: f64 = 2.5;

/// The same, less one, where their vectors overlap instead.
pub const OVERLAPPED_STEP: f64 = 0.3;

/// Before the first step of a tile, for each load in a step.
pub const TILE_ENTRY: f64 = 1.0;

/// How much longer than their prices plain loops in a new order take, beside the original's. These are
/// the medians of measurements. The last is on top, where narrow elements are transposed.
pub const REORDERED: f64 = 1.15;
pub const IN_STRIPS: f64 = 1.4;
pub const NARROW_TRANSPOSES: f64 = 1.9;

/// The same for a scalar loop into which iterations are jammed that wait for each other.
pub const JAMMED_CHAIN: f64 = 2.0;
/// With no more steps than this in each, the processor overlaps them with the next ones.
pub const HIDDEN_CHAIN: usize = 6;

/// To store one vector under a mask: with AVX, and with AVX-512. And one lane, where the target has no
/// such loads and stores.
pub const MASKED_STORE: [f64; 2] = [10.0, 2.0];
pub const MASKED_LANE: f64 = 2.5;

/// To pack one element of a panel that is not full.
pub const PACK_SINGLY: f64 = 2.5;

/// Lines that are this far apart share a set of the cache. A multiple of the shorter stride uses a
/// quarter of the sets, or fewer.
pub const CACHE_WAY: i64 = 4096;
pub const CONFLICTING_STRIDE: i64 = 256;

/// For each line that new code stores to, down a column whose lines share a few sets.
pub const CONFLICT: f64 = 20.0;
