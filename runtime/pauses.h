// Counts what keeping a launch's arrays gains, and pauses it where that does not pay.

#ifndef FERRITE_PAUSES_H
#define FERRITE_PAUSES_H

#include "roles.h"

/// To copy less takes about as long as to start a thread, or to call the runtime a few times.
enum { LARGE_BYTES = 1 << 20 };

/// A small launch that has gained nothing this often goes back to its own copies for a while.
enum { MOST_MISSES = 16, LONGEST_PAUSE = 8192 };

static inline int64_t cost_of_copy(Bytes copied) {
  int64_t bytes = (int64_t)length(copied);
  return (bytes < LARGE_BYTES ? bytes / CACHED_SPEEDUP : bytes) + COPY_COST;
}

static inline void note_gain(Construct *construct, Bytes saved) {
  repay(construct, cost_of_copy(saved));
  if (construct->misses)
    construct->misses = construct->pause = 0;
}

static inline uint64_t bytes_that_may_stay(const Construct *construct, const Arguments *call) {
  uint64_t bytes = 0;
  for (int64_t index = 0; index < call->count; index++)
    bytes += construct->facts[index] & MAY_STAY ? call->sizes[index] : 0;
  return bytes;
}

/// Counts a run as a miss, until it turns out to gain. Each pause is longer than the last.
static inline bool takes_pause(const Residence *residence, Construct *construct, uint64_t bytes) {
  // An array that stays may have been uploaded ahead for this launch.
  if (construct->copies_little && !residence->first)
    bytes = 0;
  repay(construct, ((int64_t)bytes + LAUNCH_COST) / SHARE_OF_LAUNCH);
  if (is_in_debt(construct) &&
      (!residence->first || (bytes < LARGE_BYTES && construct->debt > SMALL_DEBT))) {
    trace(construct, "array not kept; failed check: ", "gain");
    return true;
  }
  if (bytes >= LARGE_BYTES || construct->site.is_forced)
    return false;
  if (construct->pause > 0) {
    construct->pause--;
    return true;
  }
  int64_t misses = ++construct->misses;
  if (misses % MOST_MISSES == 0) {
    construct->pause = misses * misses < LONGEST_PAUSE * 2L ? misses * misses / 2 : LONGEST_PAUSE;
    trace(construct, "no array kept for a while; failed check: ", "gain");
  }
  return false;
}

#endif
