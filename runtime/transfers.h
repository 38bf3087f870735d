// What the code from `ferrite-transfers` calls. src/transfers/runtime.rs has the twins of
// these types, as arrays of 64-bit words.

#ifndef FERRITE_TRANSFERS_H
#define FERRITE_TRANSFERS_H

#include "address_space.h"
#include "offload.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { BEGIN, END, UPDATE };

/// One transfer in the source. All threads share it.
typedef struct {
  Entry *entry;
  int64_t kind;
  /// What a trace calls it, or null.
  const char *name;
  int64_t is_forced;
  /// Whether another transfer can be issued early only if this one is.
  int64_t is_overtaken;
  /// How many more times it runs in place, since overlapping it did not pay.
  _Atomic int64_t pause;
  _Atomic int64_t last_pause;
} Site;

/// The arguments of one run of a site.
typedef struct {
  void *location;
  int64_t device;
  int64_t count;
  void **bases;
  void **pointers;
  int64_t *sizes;
  int64_t *types;
  void **names;
} Arguments;

enum {
  WRITES = 1,
  MAY_HOLD_POINTER = 2,
  /// The other ranges were computed from these bytes, and are right only if none writes them.
  IS_PREMISE = 4,
};

/// Bytes that the host is going to touch.
typedef struct {
  uintptr_t begin;
  uintptr_t end;
  int64_t use;
} Range;

static inline bool meets(Bytes bytes, const Range *range) {
  return bytes.begin < bytes.end && bytes.begin < range->end && range->begin < bytes.end;
}

static inline bool premises_hold(const Range *ranges, int64_t count) {
  for (const Range *premise = ranges; premise < ranges + count; premise++)
    for (const Range *other = ranges; (premise->use & IS_PREMISE) && other < ranges + count;
         other++)
      if ((other->use & WRITES) && meets((Bytes){premise->begin, premise->end}, other))
        return false;
  return true;
}

typedef struct Transfer Transfer;

/// The transfers that one run of a function has issued. One thread runs them, in their order.
typedef struct {
  /// Zero at first. The other members mean something only while it is set.
  int64_t is_active;
  pthread_t worker;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  /// Those that are not finished, from the oldest.
  Transfer *queue;
  int64_t length;
  int is_closed;
  Site *opener;
  int64_t hidden_nanoseconds;
  AddressSpace space;
  /// Whether the process has been found to have no other thread that runs the program's code.
  bool is_alone;
} Stream;

_Static_assert(sizeof(Stream) <= 32 * sizeof(int64_t), "the caller has room for a stream");

/// Queues a transfer, unless it conflicts with one of the ranges or does not pay. Returns whether
/// it did. The arrays are copied.
int64_t ferrite_issue(Stream *stream, Site *site, const Arguments *arguments, int64_t is_large,
                      const Range *ranges, int64_t range_count);

/// Whether transfers may be in flight during a known library call. `site` is the one that is about
/// to be issued, or null.
int64_t ferrite_may_pass(Stream *stream, const Site *site, const void *function, int64_t kind,
                         int64_t streams);

/// Waits for the transfers that conflict with the ranges. The stream is active.
void ferrite_wait_for_ranges(Stream *stream, const Range *ranges, int64_t range_count);

/// Waits for the transfers of a site, or for all if it is null. The stream is active.
void ferrite_wait(Stream *stream, const Site *site);

/// Says what has happened at a site that has a name. A profile puts its own function in its place.
void ferrite_tell(const char *name, const char *event, const char *check);

#endif
