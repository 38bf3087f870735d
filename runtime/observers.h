// Finds out whether anyone but the calling thread could tell that an array stays on a device.
//
// Another thread that maps the array would find it present, and copy nothing. Another process would
// see its old values. So would a kernel that reaches the host's memory with no mapping.

#ifndef FERRITE_OBSERVERS_H
#define FERRITE_OBSERVERS_H

#include "other_threads.h"
#include "residency.h"

#include <stdatomic.h>

/// Times, as the bytes that LLVM's x86-64 host device copies in as long.
enum {
  /// To list the threads, and for each one in the list.
  LISTING_COST = 64 << 10,
  THREAD_COST = 32 << 10,
  /// To look up some bytes in the address space.
  SEARCH_COST = 512 << 10,
  /// A copy and a launch of no bytes.
  COPY_COST = 4 << 10,
  LAUNCH_COST = 16 << 10,
  /// A launch may spend one part in this many of its own time on questions, and all that it saves.
  SHARE_OF_LAUNCH = 64,
  /// It may spend this much ahead.
  MOST_DEBT = 32 << 20,
};

static inline void repay(Kernel *kernel, int64_t gain) {
  int64_t debt = kernel->debt;
  if (debt > 0)
    atomic_store_explicit(&kernel->debt, debt > gain ? debt - gain : 0, memory_order_relaxed);
}

static inline bool shares_with_device(Surroundings *known) {
  if (known->shares_with_device == NOT_ASKED)
    known->shares_with_device = imports() & SHARES_WITH_DEVICE ? YES : NO;
  return known->shares_with_device == YES;
}

/// Returns the check that fails for some bytes, or null.
static inline const char *observer(Surroundings *known, Kernel *kernel, Bytes bytes) {
  if (shares_with_device(known))
    return "accessible";
  if (kernel->debt > MOST_DEBT && !kernel->site.is_forced)
    return "gain";
  if (known->is_alone == NOT_ASKED) {
    long threads;
    known->is_alone = is_only_thread(&threads) ? YES : NO;
    kernel->debt += threads > 0 ? LISTING_COST + (THREAD_COST * threads) : 0;
  }
  if (known->is_alone == NO)
    return "threads";
  uint64_t searches = known->space.searches;
  bool is_shared = may_be_shared(&known->space, bytes);
  kernel->debt += SEARCH_COST * (int64_t)(known->space.searches - searches);
  return is_shared ? "shared" : NULL;
}

#endif
