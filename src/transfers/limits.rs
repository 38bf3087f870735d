//! Limits on the work spent on one function, and the thresholds of profit. All are counts.

/// Steps of all analyses of one function: instructions looked at, and memory states walked.
pub const STEPS: usize = 2_000_000;

/// The steps that a window's run-time test is charged, for the time that LLVM spends on its code.
pub const TEST_STEPS: usize = 5_000;

/// Entries in one call.
pub const ENTRIES: i64 = 256;

/// Calls within calls that are looked into.
pub const CALL_DEPTH: usize = 6;

/// Accesses of one call, with all that it calls.
pub const ACCESSES: usize = 2_000;

/// Values that one pointer is traced through, on the way to its objects.
pub const ORIGINS: usize = 64;

/// Operands from an argument to a leaf. It bounds recursion, and so the stack.
pub const OPERAND_DEPTH: usize = 400;

/// Ranges in one run-time test.
pub const RANGES: usize = 48;

/// Run-time tests in one window.
pub const TESTS: usize = 24;

/// Places where one transfer tries to be issued early.
pub const ATTEMPTS: usize = 6;

/// Transfers that one issue rises over.
pub const OVERTAKEN: usize = 8;

/// The widest range that is taken from an index's type alone. A wider one would overlap everything.
pub const INDEX_RANGE: i64 = 1 << 20;

/// Starting and joining a thread takes about as long as copying half of this.
pub const MIN_BYTES: i64 = 1 << 20;

/// A loop that runs fewer instructions, or a `memset` of fewer words, ends before a thread starts.
pub const MIN_WORK: i64 = 50_000;

/// A section of a constant size up to this is a scalar or a small struct, which the host uses between
/// kernels. It does not stay on the device.
pub const SCALAR_BYTES: i64 = 64;

/// To save one copy of less does not pay for keeping a section.
pub const IDLE_COPY_BYTES: i64 = 64 << 10;

/// Instructions of a function that gets a twin for its caller's residency, if it or a callee of the same
/// file has a construct, and otherwise.
pub const TWIN_SIZE: usize = 20_000;
pub const PLAIN_TWIN_SIZE: usize = 1_000;

/// Uploads ahead in one function. LLVM hoists the addresses of their arguments out of the loop, and
/// its register allocator then takes time for each in every block.
pub const AHEADS: usize = 24;

/// Other sections that one is compared with, to guess how it is used.
pub const RELATIVES: usize = 64;

/// Helpers within helpers that are inlined, to bring their launches together.
pub const HELPER_DEPTH: usize = 4;

/// Instructions of one such helper, and of all that are inlined into one function.
pub const HELPER_SIZE: usize = 2_000;
pub const INLINED_SIZE: usize = 20_000;

/// Bytes of one such helper's variables. Its caller has them on the stack during all its other calls.
pub const HELPER_FRAME: i64 = 4096;

/// The same if the caller calls itself. It is the limit of LLVM's inliner.
pub const RECURSIVE_HELPER_FRAME: i64 = 1024;
