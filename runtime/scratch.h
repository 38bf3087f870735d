// Scratch memory for new loop nests. src/loops/emit/scratch.rs is the caller's side.

#ifndef FERRITE_SCRATCH_H
#define FERRITE_SCRATCH_H

#include <stdint.h>

/// A block starts on a cache line. The line before it is the runtime's.
enum { SCRATCH_HEADER = 64 };

/// The most that one thread asks for. Its twin is `limits::SCRATCH`.
enum { SCRATCH_LIMIT = (8 << 20) - SCRATCH_HEADER };

/// Null if there is no memory. Leaves `errno` alone, and may be called in a signal handler.
__attribute__((malloc)) void *ferrite_claim(uint64_t bytes);

/// Takes null too.
void ferrite_yield(void *block);

#endif
