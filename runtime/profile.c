// Counts and times the probes of -ferrite-profile. src/profile.rs says what a probe's text holds.
//
// Each thread has its own counter for each probe, so most visits only decrement a number. The clock
// is read in so few that it takes under 1% of the time, and each of those stands for the ones
// before it. Nothing here takes a lock, calls the allocator, or does floating-point arithmetic.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "profile.h"
#include "profile_table.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

enum {
  ARENA_BYTES = 64 << 20,
  NANOSECONDS_BETWEEN_SAMPLES = 20000,
  /// A sample stands for at most this fraction of the visits so far.
  LEAST_SAMPLES = 64,
};

/// All modules of a process share it, so a new layout needs a new name.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
Profile __ferrite_profile1 __attribute__((selectany, visibility("default"))) = {0};

/// The innermost span that this thread is in. Its own time leaves out that of the spans inside it.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
_Thread_local Counter *__ferrite_span1 __attribute__((selectany, visibility("default"))) = NULL;

static Profile *const PROFILE = &__ferrite_profile1;

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * INT64_C(1000000000)) + time.tv_nsec;
}

/// With room for a text. Null if the arena is full.
static Counter *allocate(size_t length) {
  size_t bytes = (sizeof(Counter) + length + _Alignof(Counter)) & -_Alignof(Counter);
  size_t start = atomic_fetch_add(&PROFILE->used, bytes);
  return PROFILE->arena && start + bytes <= ARENA_BYTES ? (Counter *)(PROFILE->arena + start)
                                                        : NULL;
}

static void publish(Counter *counter) {
  counter->next = PROFILE->first;
  while (!atomic_compare_exchange_weak(&PROFILE->first, &counter->next, counter))
    ;
}

/// Handles a visit that is due for a sample, and says when the next is.
static Counter *sample(Counter **slot, const char *text) {
  Counter *counter = *slot;
  if (!counter) {
    counter = *slot = allocate(strlen(text));
    if (!counter)
      return NULL;
    // A copy, since its library may be unloaded.
    memcpy(counter->text, text, strlen(text));
    counter->granted = counter->interval = 1;
    counter->birth = now();
    publish(counter);
  }
  int64_t mean = (counter->elapsed / counter->granted) + 1;
  int64_t most = NANOSECONDS_BETWEEN_SAMPLES / mean;
  if (most > counter->granted / LEAST_SAMPLES)
    most = counter->granted / LEAST_SAMPLES;
  // Irregular, so as not to fall in step with the program.
  uint64_t noise = counter->granted * UINT64_C(0x9e3779b97f4a7c15) >> 40;
  counter->weight = counter->interval;
  counter->left = counter->interval = 1 + (int64_t)(noise % ((2 * most) + 1));
  counter->granted += counter->interval;
  return counter;
}

static inline bool is_due(Counter **slot) {
  return __builtin_expect(!*slot || --(*slot)->left <= 0, false);
}

#define SELDOM __attribute__((noinline, cold, preserve_most))

SELDOM static void keep_values(Counter **slot, const char *text, const int64_t *values) {
  Counter *counter = sample(slot, text);
  if (counter)
    memcpy(counter->values, values, sizeof counter->values);
}

SELDOM static int64_t start(Counter **slot, const char *text) {
  Counter *counter = sample(slot, text);
  return counter ? now() + PROFILE->clock_cost : 0;
}

SELDOM static void stop(Counter *counter, int64_t start, Counter *outer) {
  int64_t end = now(), time = end > start ? (end - start) * counter->weight : 0;
  // Very short visits overlap in the processor, but not while they are timed.
  if (counter->weight > 1 && time > end - counter->birth - counter->time)
    time = end - counter->birth - counter->time;
  counter->elapsed += time;
  counter->time += time;
  if (outer)
    outer->time -= time;
}

void ferrite_profile_note(Counter **slot, const char *text, int64_t a, int64_t b, int64_t c,
                          int64_t d) {
  if (is_due(slot))
    keep_values(slot, text, (int64_t[VALUES]){a, b, c, d});
}

Counter *ferrite_profile_span(void) { return __ferrite_span1; }

/// Returns the time, or zero if this visit is not timed.
int64_t ferrite_profile_enter(Counter **slot, const char *text) {
  int64_t time = is_due(slot) ? start(slot, text) : 0;
  __ferrite_span1 = *slot;
  return time;
}

/// `outer` is the span from before `ferrite_profile_enter`.
void ferrite_profile_leave(Counter **slot, int64_t start, Counter *outer) {
  __ferrite_span1 = outer;
  // A coroutine may go on in another thread.
  if (__builtin_expect(start != 0, false) && *slot)
    stop(*slot, start, outer);
}

/// Stands in for `ferrite_tell` of transfers.c. Its strings are constants.
void ferrite_profile_tell(const char *row, const char *event, const char *check) {
  enum { RECENT = 64 };
  static _Thread_local struct {
    const char *row, *event, *check;
    Counter *counter;
  } recent[RECENT];
  uintptr_t hash = ((uintptr_t)row + (3 * (uintptr_t)event) + (7 * (uintptr_t)check)) % RECENT;
  for (int tries = 0; tries < RECENT; tries++, hash = (hash + 1) % RECENT) {
    __auto_type entry = &recent[hash];
    if (!entry->counter) {
      char text[LINE];
      (void)snprintf(text, sizeof text, "%c%s\n%s%s\n", *check ? STOPPED : EVENT, row, event,
                     check);
      entry->row = row, entry->event = event, entry->check = check;
      sample(&entry->counter, text);
      return;
    }
    if (entry->row == row && entry->event == event && entry->check == check) {
      entry->counter->granted++;
      return;
    }
  }
}

__attribute__((constructor(101))) static void ferrite_open_profile(void) {
  if (PROFILE->modules++ > 0)
    return;
  int saved = errno;
  void *arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved;
  PROFILE->arena = arena == MAP_FAILED ? NULL : arena;
  PROFILE->clock_cost = INT64_MAX;
  for (int round = 0; round < LEAST_SAMPLES; round++) {
    PROFILE->start = now();
    int64_t cost = now() - PROFILE->start;
    PROFILE->clock_cost = cost < PROFILE->clock_cost ? cost : PROFILE->clock_cost;
  }
}

__attribute__((destructor(101))) static void ferrite_close_profile(void) {
  if (--PROFILE->modules > 0)
    return;
  int64_t total = now() - PROFILE->start;
  // The program's last lines come first, if both streams lead to one file.
  (void)fflush_unlocked(stdout);
  print_table(PROFILE->first, total, !PROFILE->arena || PROFILE->used > ARENA_BYTES);
}
