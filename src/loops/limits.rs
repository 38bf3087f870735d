//! Limits on the work spent on one nest. All are counts, so the output is deterministic.

/// isl operations for one attempt on one nest, from its model to its generated loops.
pub const QUOTA: u64 = 1_000_000;

/// The same for all attempts that include the nest.
pub const ALLOWANCE: u64 = 3 * QUOTA;

/// Instructions in the new version of one nest. LLVM takes up to 1.5 s over this many.
pub const EMITTED: usize = 20_000;

/// Lanes of all the gathers and scatters in one of LLVM's vector loops. They share a block, and the back
/// end takes 0.5 s over 1,600, and 6 s over 4,800.
pub const SCALARIZED_LANES: usize = 2_500;

/// The same for each node of a large body.
pub const GROWTH: usize = 6;

/// The same for a loop of the vectorizer's that it expects to gain twofold. Less gain allows less.
pub const REWARDED_GROWTH: usize = 16;

/// Nodes in a loop's body, for LLVM to be asked to vectorize or unroll it. That takes quadratic time.
pub const WIDENED: usize = 1_500;

/// Instructions in the original of a new version, for it to get a vector loop too.
pub const CONTESTED: usize = 4_000;

/// Instructions in a nest, for it to get a copy in which its vector loops are too short to run.
pub const UNSWITCHED: usize = 200;

/// Copies of innermost loops in one version, beyond those that LLVM's unswitching makes.
pub const UNSWITCHINGS: usize = 8;

/// Nodes in a parallel loop's body once the short loops in it are unrolled, for that to be demanded.
pub const UNROLLED_NODES: usize = 600;

/// Accesses that go lane by lane, in a larger body that is put into vectors. The same holds for
/// those.
pub const SCATTERED: usize = 100;

/// The vector registers that a kernel may use, if a larger one was too much code.
pub const FEW_REGISTERS: u32 = 14;

/// Register kernels in one nest. LLVM takes more than linear time over their loops.
pub const KERNELS: usize = 8;

/// Bytes that a stack frame may gain, because the arrays of a region's scopes all live at once.
pub const STACK_GROWTH: i64 = 4096;

/// Bytes of scratch memory for one thread. The program checks it. With the runtime's header, it is
/// 8 MiB.
pub const SCRATCH: i64 = (8 << 20) - 64;

/// Run-time checks of one SCoP.
pub const CHECKS: usize = 1_000;

/// Adjacent nests in one SCoP.
pub const NESTS: usize = 8;

/// Loops around one statement.
pub const DEPTH: usize = 8;

/// Instructions in one nest.
pub const INSTRUCTIONS: usize = 16_000;

/// Stores in one SCoP, those to scalars included.
pub const STORES: usize = 4_000;

/// Statements in one SCoP. Adjacent stores that run in the same iterations make one.
pub const STATEMENTS: usize = 64;

/// Operations that are copied into the stores of one SCoP. After that, a value with several uses is
/// saved.
pub const FORWARDED: usize = 20_000;

/// Instructions that write memory, in one SCoP.
pub const WRITERS: usize = 1_000;

/// Models of one region. Each gives up on a branch or on some loads, which the next then leaves out.
pub const ATTEMPTS: usize = 12;

/// Blocks from a loop's exit to the `abort` or `throw` that makes it an error.
pub const ERROR_BLOCKS: usize = 32;

/// Blocks before a SCoP that are searched for `llvm.assume`.
pub const ASSUMING_BLOCKS: usize = 64;

/// Calls of `llvm.assume` that are taken from there.
pub const FACTS: usize = 16;

/// Bytes that a subscript on data may range over, for the program to check that no store goes there.
pub const LOOKUP_TABLE: i128 = 1 << 20;

/// Pointers that a time loop passes around.
pub const SWAPPED: usize = 4;

/// Convex pieces in the domain of one block.
pub const PIECES: usize = 8;

/// Tests on data that decide whether one block runs.
pub const GUARD_TESTS: usize = 8;

/// Operands from an expression's root to a leaf. It bounds recursion, and so the stack.
pub const EXPRESSION_DEPTH: usize = 200;

/// Atoms in one index expression.
pub const EXPRESSION_SIZE: usize = 120;

/// The magnitude of a coefficient or constant in an index expression.
pub const COEFFICIENT: i128 = 1 << 44;

/// Factors in one term of an index expression.
pub const DEGREE: usize = 7;

/// A divisor of counters. With larger ones, isl's numbers grow until single operations take seconds.
pub const DIVISOR: i64 = 256;

/// The magnitude of a parameter, or of a product of them. The program checks it at run time.
pub const PARAMETER: i128 = 1 << 40;

/// Nodes in all orders that the search prices for one base. After that, it keeps the base's own
/// order.
pub const SEARCH_EFFORT: usize = 400_000;

/// Nodes of a SCoP times the shapes that its versions are priced on.
pub const SAMPLE_EFFORT: usize = 200_000;

/// Versions of one SCoP for one processor, and rules that choose among them.
pub const VERSIONS: usize = 3;
pub const RULES: usize = 6;

/// Stores in a nest whose bodies the search may split.
pub const SPLIT_STORES: usize = 64;

/// Iterations that the vectorizer runs at once.
pub const LANES: u32 = 64;

/// Blocks in a loop that it looks at, with those of the callees.
pub const BLOCKS: usize = 400;

/// The same for loads and stores.
pub const LANE_ACCESSES: usize = 2_000;

/// Pairs of those that it compares, or keeps in order.
pub const RELATIONS: usize = 10_000;

/// Calls within calls that it looks into.
pub const CALL_DEPTH: usize = 6;

/// Bytes of the lanes' private arrays that are on the stack. The others are in scratch memory.
pub const LANE_STACK: i128 = 16 << 10;

/// Bytes of the undo log, for stores in inner loops.
pub const LOG: i64 = 2 << 20;

/// Additions to an ordered sum in one iteration, where data decides how many there are.
pub const TERMS: i128 = 1024;

/// Divisions of its counter in a loop that is cut into rows.
pub const DIVISIONS: usize = 8;

/// Static pointers that alias scopes tell apart in one function.
pub const STATIC_POINTERS: usize = 64;
