// Scratch memory for new loop nests. It needs no library, and takes no lock.
//
// The program's allocator may be an arena, absent, or interrupted by the signal whose handler runs
// the nest. So the first claimant gets a static block. One that finds it taken, in another thread
// or in a handler, gets a block from the kernel, which is kept for the next time.

#include "scratch.h"

#include "system_call.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/// Claims at one time. A further one fails.
enum { SLOTS = 1024 };

/// A multiple of every page size.
enum { GRANULE = 64 << 10 };

struct slot {
  /// Zero, or the claimant's stack frame.
  _Alignas(SCRATCH_HEADER) _Atomic uintptr_t owner;
  char *mapping;
  uint64_t bytes;
  /// The last claimant of a slot after the first, and where in its stack it was.
  _Atomic int64_t thread;
  uintptr_t stack;
};

struct pool {
  /// The slots after the first that have ever been needed.
  _Atomic uint64_t added;
  struct slot slots[SLOTS];
  char first_block[SCRATCH_HEADER + SCRATCH_LIMIT];
};

// The user's own arrays may fill all that the code model reaches.
#if defined(__x86_64__) && __has_attribute(model)
#define FAR model("large")
#define INDIRECT
#else
#define FAR
#define INDIRECT volatile
#endif

/// All modules of an executable or a library share it, so a new layout needs a new name.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
struct pool __ferrite_scratch1 __attribute__((selectany, visibility("hidden"), FAR)) = {0};

static struct pool *const INDIRECT POOL = &__ferrite_scratch1;

static void unmap(struct slot *slot) {
  char *mapping = slot->mapping;
  uint64_t bytes = slot->bytes;
  slot->mapping = NULL, slot->bytes = 0;
  if (mapping)
    system_call(UNMAP, mapping, bytes, 0, 0);
}

static char *memory_of(struct slot *slot, uint64_t bytes) {
  enum { READ_AND_WRITE = 3, PRIVATE_AND_ANONYMOUS = 0x22 };
  if (slot == POOL->slots && bytes <= sizeof POOL->first_block)
    return POOL->first_block;
  if (slot->bytes < bytes) {
    unmap(slot);
    bytes = (bytes + GRANULE - 1) / GRANULE * GRANULE;
    int64_t address = system_call(MAP, NULL, bytes, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS);
    if (address > 0) // NOLINTNEXTLINE(performance-no-int-to-ptr)
      slot->mapping = (char *)address, slot->bytes = bytes;
  }
  return slot->mapping;
}

/// An owner with the claimant's own frame is gone: a signal handler has jumped out of its nest.
static bool take(struct slot *slot, uintptr_t frame) {
  uintptr_t owner = atomic_load_explicit(&slot->owner, memory_order_relaxed);
  return (owner == 0 || owner == frame) &&
         atomic_compare_exchange_strong(&slot->owner, &owner, frame);
}

static void give_up(struct slot *slot) {
  atomic_store_explicit(&slot->owner, 0, memory_order_release);
}

static int64_t this_thread(void) { return system_call(THREAD, NULL, 0, 0, 0); }

/// No claim can tell an interrupted nest from one that a handler has jumped out of. So a thread
/// that has a block from the kernel gets no new one, and leaks no more than that.
static bool has_a_mapping(void) {
  int64_t thread = this_thread();
  for (struct slot *slot = POOL->slots + 1; slot <= POOL->slots + POOL->added; slot++)
    if (slot->owner && slot->thread == thread)
      return true;
  return false;
}

/// Each thread starts to look at a slot of its own, and so tends to find its block in its cache.
static struct slot *take_any(uintptr_t frame) {
  uint32_t hash = (frame >> 20) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  for (uint64_t added = POOL->added; added < SLOTS; added = POOL->added) {
    for (uint32_t count = added + 1, step = 0; step < count; step++) {
      struct slot *slot = &POOL->slots[(hash % count + step) % count];
      if (take(slot, frame))
        return slot;
    }
    if (added + 1 == SLOTS || has_a_mapping())
      break;
    atomic_compare_exchange_strong(&POOL->added, &added, added + 1);
  }
  return NULL;
}

__attribute__((noinline)) void *ferrite_claim(uint64_t bytes) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  struct slot *slot = take_any(frame);
  if (slot && slot != POOL->slots && slot->stack != frame / GRANULE)
    slot->thread = this_thread(), slot->stack = frame / GRANULE;
  char *memory = slot ? memory_of(slot, SCRATCH_HEADER + bytes) : NULL;
  if (!memory) {
    if (slot)
      give_up(slot);
    // The kernel has none to give, but the static block may be free.
    slot = POOL->slots;
    if (SCRATCH_HEADER + bytes > sizeof POOL->first_block || !take(slot, frame))
      return NULL;
    memory = POOL->first_block;
  }
  *(struct slot **)memory = slot;
  return memory + SCRATCH_HEADER;
}

__attribute__((noinline)) void ferrite_yield(void *block) {
  if (block)
    give_up(*(struct slot **)((char *)block - SCRATCH_HEADER));
}

/// A library that is unloaded leaves no block behind. At exit, other threads may still have theirs.
__attribute__((destructor)) static void ferrite_unmap_scratch(void) {
  for (struct slot *slot = POOL->slots; slot <= POOL->slots + POOL->added; slot++)
    if (take(slot, (uintptr_t)__builtin_frame_address(0))) {
      unmap(slot);
      give_up(slot);
    }
}
