// Finds out whether anyone but the calling thread could tell that an array stays on a device.
//
// Another thread that maps the array would find it present, and copy nothing. Another process would
// see its old values. So would a kernel that reaches the host's memory with no mapping.

#ifndef FERRITE_OBSERVERS_H
#define FERRITE_OBSERVERS_H

#include "other_threads.h"
#include "residency.h"

#include <stdatomic.h>

/// Times, as the bytes that a copy at 20 GB/s moves in as long. They were measured on Linux, with
/// LLVM's x86-64 host device.
enum {
  /// To list the threads, and for each one in the list.
  LISTING_COST = 128 << 10,
  THREAD_COST = 64 << 10,
  /// To open the list of the address space, and for each entry that is read.
  SEARCH_COST = 96 << 10,
  ENTRY_COST = 24 << 10,
  /// A copy and a launch of no bytes.
  COPY_COST = 8 << 10,
  LAUNCH_COST = 48 << 10,
  /// To map, look up and unmap an array apart from its launch.
  KEEPING_COST = 48 << 10,
  /// A small copy comes from the cache, and to save it gains this much less than its size says.
  CACHED_SPEEDUP = 8,
  /// A launch may spend one part in this many of its own time on questions, and all that it saves.
  SHARE_OF_LAUNCH = 64,
  /// It begins to keep arrays only while it owes at most this much, and two lists of the threads.
  CREDIT = 512 << 10,
  /// Once the threads are listed, it may spend this much ahead.
  MOST_DEBT = 32 << 20,
  /// With small sections, it gives up at this much even while other arrays stay.
  SMALL_DEBT = 8 << 20,
};

static inline void repay(Construct *construct, int64_t gain) {
  int64_t debt = construct->debt;
  if (debt > 0)
    atomic_store_explicit(&construct->debt, debt > gain ? debt - gain : 0, memory_order_relaxed);
}

static inline bool is_in_debt(const Construct *construct) {
  return construct->debt > CREDIT + (2 * construct->listing_cost) && !construct->site.is_forced;
}

static inline int64_t cost_of(const AddressSpace *space) {
  return (SEARCH_COST * (int64_t)space->searches) + (ENTRY_COST * (int64_t)space->entries);
}

static inline bool shares_with_device(Surroundings *known) {
  if (known->shares_with_device == NOT_ASKED)
    known->shares_with_device = imports() & SHARES_WITH_DEVICE ? YES : NO;
  return known->shares_with_device == YES;
}

/// Returns the check that fails for some bytes, or null.
static inline const char *observer(Surroundings *known, Construct *construct, Bytes bytes) {
  if (shares_with_device(known))
    return "accessible";
  if (is_in_debt(construct) && (known->is_alone == NOT_ASKED || construct->debt > MOST_DEBT))
    return "gain";
  if (known->is_alone == NOT_ASKED) {
    long threads;
    known->is_alone = is_only_thread(0, &threads) ? YES : NO;
    known->asker = construct;
    if (threads > 0) {
      construct->listing_cost = LISTING_COST + (THREAD_COST * threads);
      construct->debt += construct->listing_cost;
    }
  }
  if (known->is_alone == NO)
    return "threads";
  int64_t spent = cost_of(&known->space);
  bool is_shared = may_be_shared(&known->space, bytes);
  if (cost_of(&known->space) != spent)
    construct->debt += cost_of(&known->space) - spent;
  return is_shared ? "shared" : NULL;
}

#endif
