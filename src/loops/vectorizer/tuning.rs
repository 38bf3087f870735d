//! The constants of the vectorizer's cost model. Times are in cycles. They are round figures for a
//! current server core, checked as a whole by `make bench ARGS=applications/`.

/// How much faster than the original the lanes must be modelled.
pub const MARGIN: f64 = 1.2;

/// The same where each lane follows a list of its own through memory.
pub const GATHERING_MARGIN: f64 = 1.3;

/// What that gains for a loop with a short body and none inside, whose iterations the processor overlaps.
pub const SHORT_MARGIN: f64 = 0.35;
pub const SHORT_BODY: f64 = 30.0;
/// The meters allow as much for each step that takes no longer than this. One of 3.2 cycles took 1 on Zen 5.
pub const TINY_STEP: f64 = 4.0;

/// The same where each inner loop has a branch on data, and steps that take no longer than this. Some of 4.2
/// to 7 cycles took 1 to 2 on Zen 5.
pub const TINY_MARGIN: f64 = 0.8;
pub const TINY_GUARDED_STEP: f64 = 9.0;

/// The same for a loop whose steps take no longer than this, and give each lane a line of its own.
pub const FAR_MARGIN: f64 = 0.4;
pub const FAR_STEP: f64 = 3.0;

/// How much more the masked accesses of an innermost loop count that go lane by lane. Structs of four floats
/// that were modelled to gain 1.5 times ran at 0.3 to 0.6, where the branches were predicted.
pub const MASKED_MARGIN: f64 = 0.5;

/// The share of `FAR_MARGIN` from which a loop must gain on any data, and in the first cache too.
pub const MOSTLY_FAR: f64 = 0.5;

/// At run time the groups stop once they have lost one part in this many of the whole loop's time.
pub const TOLERATED_LOSS: i64 = 64;
/// One group with few lanes at work may lose one part in this many.
pub const RISKED: i64 = 8;
/// The most runs of a loop that they sit out for a loss.
pub const LONGEST_PAUSE: i64 = 1023;
/// What they may lose before that. It lets them try some runs in a row, since short ones often come first.
pub const ADVANCE: f64 = 4000.0;
/// The most of their earlier gains that they may lose again.
pub const MOST_CREDIT: f64 = 4e6;

/// What an innermost loop with a long body must keep on the data that suits the original best.
pub const WORST_GAIN: f64 = 0.8;

/// The share of its margin that an innermost loop must keep on data for which guarded code hardly ever runs.
pub const RARE_SLACK: f64 = 0.92;

/// The share of their modelled gain that innermost loops keep. Many are much shorter than `TRIPS`.
pub const INNERMOST_GAIN: f64 = 0.5;

/// How much more an outer loop must save than those inside it, whose lanes have more in common.
pub const OUTER_MARGIN: f64 = 1.1;

/// Where both save most of the time, how much faster it must be than they are.
pub const OUTER_LEAD: f64 = 1.25;

/// How much more it must gain than they could, if its lanes are rows apart.
pub const ACROSS_MARGIN: f64 = 1.35;

/// The most that is believed of an inner loop that was refused, or whose own lanes are rows apart.
pub const REFUSED_GAIN: f64 = 1.5;

/// How much faster more lanes must be than fewer. They take more code, and longer loops.
pub const WIDER: f64 = 1.04;

/// The share of an outer loop's gain that its inner loops must have, to be vectorized in its original.
pub const SECOND_CHOICE: f64 = 0.3;

/// How much more the lanes must gain than a polyhedral version, to replace it.
pub const RIVAL_MARGIN: f64 = 1.1;

/// The gain of such a version from which its original gets no vector loop. Those nests are large.
pub const UNRIVALLED: f64 = 6.0;

/// The power of its modelled gain that such a version keeps inside a loop. It is a part of the work
/// there, and mostly on far smaller arrays than it was priced for.
pub const INNER_RIVAL: f64 = 0.5;

/// Passes of a speculative phase before it runs serially, and how many a recurrence with arithmetic
/// takes.
pub const PASSES: i64 = 4;
pub const USUAL_PASSES: f64 = 2.5;

/// For the mispredictions and the serial runs of such a recurrence, times the square of the lanes.
pub const UNSETTLED: f64 = 0.2;

/// Each pass after the first, as it is counted at run time.
pub const FURTHER_PASS: f64 = 12.0;

/// So many lanes of a gather that was not expected take as long.
pub const LANES_IN_A_PASS: u32 = 6;

/// From the last lane of such a phase to all lanes of the next group's.
pub const HANDOVER: f64 = 24.0;

/// Through the scan of a minimum or a maximum. The processor hardly overlaps it with the next one.
pub const SCAN_LATENCY: f64 = 35.0;

/// A load of a vector that a recent store has written in part.
pub const STALL: f64 = 14.0;

/// The most private bytes of all lanes. More would not stay in the second-level cache.
pub const PRIVATE_BYTES: i128 = 1 << 20;

/// Of a loop whose length is not known.
pub const TRIPS: f64 = 48.0;

/// Of such a loop, when its own lanes are chosen. A shorter one still has the test of its size.
pub const NESTED_TRIPS: f64 = 192.0;
pub const OUTERMOST_TRIPS: f64 = 512.0;

/// How many more steps a divergent loop takes than its average lane needs. Where it is much worse, the
/// groups stop at run time.
pub const DIVERGENT_TRIPS: f64 = 1.1;

/// The weights of a branch's edges: into code that the other edge skips, out of a loop, and to code
/// for a NaN.
pub const GUARDED: f64 = 0.8;
pub const EXIT: f64 = 0.04;
pub const RARE: f64 = 0.002;

/// How many of a group's lanes decide a branch by themselves. Neighbouring cells or pixels mostly agree.
/// The items of an innermost loop are more often a mixed list.
pub const COHERENCE: i32 = 2;
pub const INNERMOST_COHERENCE: i32 = 3;

/// A simple operation, and one in floating point.
pub const ISSUE: f64 = 0.27;
pub const FLOAT: f64 = 0.37;
pub const LOAD: f64 = 0.5;
pub const STORE: f64 = 0.8;
pub const DIVISION: f64 = 4.5;
pub const ROOT: f64 = 8.0;
pub const CALL: f64 = 22.0;
pub const SINGLE_CALL: f64 = 14.0;
pub const CALL_LATENCY: f64 = 55.0;
pub const SINGLE_CALL_LATENCY: f64 = 30.0;
pub const LOOP_STEP: f64 = 0.5;

/// The processors that divide 64 bytes as fast as one number. Others are taken to do 32.
pub const WIDE_DIVIDERS: [&str; 1] = ["znver5"];

/// Operations after which the processor overlaps only half of an iteration's chain with the next.
pub const WINDOW: f64 = 120.0;

/// Of the shorter of a loop's two times, the share that the longer does not hide.
pub const OVERLAP: f64 = 0.2;

pub const MISPREDICTION: f64 = 15.0;

/// For each edge of a branch on data: scalar, with its mispredictions, and for each register of a mask.
pub const DATA_BRANCH: f64 = 0.8;
pub const MASKED_EDGE: f64 = 0.35;

/// From the test at a divergent loop's end to the operands that it masks in the next step.
pub const MASK_LATENCY: f64 = 7.0;
/// What a selection adds to the chain of a conditional sum.
pub const SELECTED_SUM: f64 = 3.0;
/// To keep one register of an operation from raising an exception.
pub const FILL: f64 = 0.2;

/// One register that is stored and loaded again.
pub const SPILL: f64 = 0.7;

/// For one lane: to take its address from a vector, with and without a mask, and to move its element.
pub const LANE_ADDRESS: f64 = 0.6;
pub const MASKED_ADDRESS: f64 = 1.1;
pub const LANE_LOAD: f64 = 0.7;
pub const LANE_STORE: f64 = 1.1;

/// From a vector of subscripts to the vector of their elements, and more under a mask.
pub const GATHER_LATENCY: f64 = 24.0;
pub const MASKED_GATHER_LATENCY: f64 = 12.0;

/// One register, before AVX-512. Intel's processors take much less.
pub const MASKED_STORE: f64 = 12.0;

/// An access that misses the first cache, since each step of its loop goes to another row.
pub const COLUMN_WALK: f64 = 2.0;

/// How many such misses a vector takes for the start of its row, however long it is.
pub const ROW_START: f64 = 2.5;

/// Rows that are a multiple of this apart use a few sets of the cache, and each lane's access then
/// takes this much longer.
pub const CONFLICTING_STRIDE: i128 = 2048;
pub const CONFLICT: f64 = 2.5;

/// To find one lane's address before an inner loop.
pub const LANE_ENTRY: f64 = 1.0;

/// Cycles of a loop's work for which the processor overlaps its chain with that of its next run.
pub const OVERLAPPED: f64 = 32.0;

/// The same where the groups are metered against it. Several short runs fit into the processor's window.
pub const METERED_OVERLAP: f64 = 96.0;

/// One range of a lane's footprints, or one comparison of two.
pub const INSPECTION: f64 = 3.0;

/// To read one lane's factor from the list of a sum, which is seldom in the first cache.
pub const LISTED: f64 = 1.2;

/// One entry of the undo log.
pub const LOGGED: f64 = 3.0;

/// How much more an access to scratch takes if it is tracked.
pub const TRACKING: f64 = 2.5;

/// To get a lane's operands and results out of vectors and back: in a serial phase, and for a call.
pub const SERIAL_MOVE: f64 = 0.6;
pub const LANE_CALL: f64 = 2.0;

/// To save all vectors around a loop of calls.
pub const CALL_SPILLS: f64 = 20.0;

/// Of a loop that LLVM vectorizes, and of one that needs shuffles or gathers for that.
pub const LLVM_EFFICIENCY: f64 = 0.8;
pub const LLVM_INTERLEAVED: f64 = 0.4;
pub const LLVM_SHORTEST: i128 = 8;
pub const LLVM_LOOP_ENTRY: f64 = 10.0;

/// The share of a loop's scalar work that is left if LLVM's version has gathers, scatters or stalls.
pub const LLVM_SLOW: f64 = 0.5;

/// One lane of a gather or a scatter instruction. On Zen 5 they took 1.5 and 1.7.
pub const HARDWARE_LANE: f64 = 1.5;

/// With fewer iterations, such a version is still the faster: the processor overlaps it with the code around.
pub const LLVM_SHORT: i128 = 128;

/// Before the first group: the call, one check, the test for traps, and a claim of scratch memory.
pub const ENTRY: f64 = 55.0;
pub const CHECK: f64 = 3.0;
pub const TRAP_TEST: f64 = 20.0;
pub const CLAIM: f64 = 60.0;

/// Through the last group of an innermost loop with a serial phase. Nothing overlaps that.
pub const DRAIN: f64 = 80.0;

/// To find the best of the lanes' extrema.
pub const LAST_EXTREMUM: f64 = 70.0;

/// The steps of a walk down columns that all groups take in turn, if they can. It is a power of two.
pub const BAND: i64 = 4;

/// How far a walk down columns is prefetched. Either kind alone doubled the speed of two such sweeps.
pub const STEPS_AHEAD: i128 = 8;
pub const GROUPS_AHEAD: i64 = 2;
pub const LINE: i64 = 64;

/// How many bytes ahead a masked load is prefetched. AMD's prefetchers do not follow such loads: on Zen 4
/// and Zen 5, loops over 24 MB took twice as long without this.
pub const MASKED_AHEAD: i64 = 1024;

/// More margin where LLVM vectorizes all innermost loops. It has instructions for them, such as
/// `pmaddwd`, that the lanes cannot use.
pub const SERVED_MARGIN: f64 = 1.0;
