// The counters of -ferrite-profile.

#ifndef FERRITE_PROFILE_H
#define FERRITE_PROFILE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VALUES = 4, LINE = 1024 };

/// The first letter of a probe's text, as in `Probe` of src/profile.rs. Only the runtime makes an
/// `EVENT`, which is neither a call nor a failure.
enum { CALL = 'C', PART = 'P', RAN = 'R', FAILED = 'F', STOPPED = 'S', EVENT = 'E' };

/// One thread's visits of one probe. There have been `granted - left`.
typedef struct Counter {
  _Alignas(64) int64_t left;
  int64_t granted;
  /// The visits from the last sample to the next, and those that the last stands for.
  int64_t interval, weight;
  /// In nanoseconds. `time` leaves out the spans inside, and `elapsed` does not.
  int64_t birth, elapsed, time;
  int64_t values[VALUES];
  struct Counter *next;
  char text[];
} Counter;

typedef struct {
  _Atomic int64_t modules;
  int64_t start, clock_cost;
  char *arena;
  _Atomic size_t used;
  Counter *_Atomic first;
} Profile;

#endif
