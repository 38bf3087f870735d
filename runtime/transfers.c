// Runs blocking offload calls on another thread. The plugin links this into a module that needs it.
//
// The calls keep their order, so reference counts, attachments and the use of device memory are as
// in the original. Only the host's own work is reordered against them.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "transfers.h"

#include "hooks.h"
#include "other_threads.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
  /// A loop that issues faster than the device copies waits here, and so uses bounded memory.
  LONGEST_QUEUE = 32,
  /// About twice the cost of starting and joining a thread.
  LEAST_GAIN_NANOSECONDS = 100000,
  LONGEST_PAUSE = 1024,
};

struct Transfer {
  Transfer *next;
  Site *site;
  Arguments arguments;
  /// For each entry of a download, bounds on the mapping that holds it. The runtime also restores
  /// the attached pointers there.
  Bytes *mappings;
  /// Until it is set, those bounds are all of memory.
  bool is_bounded;
};

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * INT64_C(1000000000)) + time.tv_nsec;
}

__attribute__((noinline)) void ferrite_tell(const char *name, const char *event,
                                            const char *check) {
  dprintf(STDERR_FILENO, "ferrite: %s: %s%s\n", name, event, check);
}

static void trace(const Site *site, const char *event, const char *check) {
  if (site->name)
    ferrite_tell(site->name, event, check);
}

static bool downloads(const Site *site, int64_t type) {
  return site->kind != BEGIN && (type & FROM) && !(type & (LITERAL | PRIVATE | ATTACH));
}

static bool entry_conflicts(const Transfer *transfer, int64_t index, const Range *range) {
  const Arguments *call = &transfer->arguments;
  int64_t kind = transfer->site->kind, type = call->types[index], size = call->sizes[index];
  Bytes section = bytes_at(call->pointers[index], size);
  if (downloads(transfer->site, type))
    return meets(range->use & MAY_HOLD_POINTER ? transfer->mappings[index] : section, range);
  if (kind == END || (type & (LITERAL | PRIVATE)) || !(range->use & WRITES))
    return false;
  if (type & ATTACH)
    return meets(bytes_at(call->bases[index], size), range);
  return ((type & TO) && meets(section, range)) ||
         ((type & PTR_AND_OBJ) && meets(bytes_at(call->bases[index], sizeof(void *)), range));
}

static bool conflicts(const Transfer *transfer, const Range *ranges, int64_t count) {
  for (const Range *range = ranges; range < ranges + count; range++)
    for (int64_t index = 0; index < transfer->arguments.count; index++)
      if (entry_conflicts(transfer, index, range))
        return true;
  return false;
}

/// How far the mapping at an address can extend in one direction. It has no gaps, so any byte that
/// is absent bounds it.
static uintptr_t mapped_distance(const char *from, intptr_t direction, int device) {
  uintptr_t present = 0, absent = 1;
  for (; omp_target_is_present(from + (direction * (intptr_t)absent), device); absent *= 2) {
    if (absent > UINTPTR_MAX / 8)
      return absent;
    present = absent;
  }
  while (absent - present > 1) {
    uintptr_t middle = present + ((absent - present) / 2);
    if (omp_target_is_present(from + (direction * (intptr_t)middle), device))
      present = middle;
    else
      absent = middle;
  }
  return present;
}

/// The device's table must not have a beginning ahead of this transfer, which could grow it.
static void bound_mappings(Transfer *transfer) {
  const Arguments *call = &transfer->arguments;
  transfer->is_bounded = true;
  for (int64_t index = 0; index < call->count; index++) {
    Bytes *mapping = &transfer->mappings[index];
    if (!downloads(transfer->site, call->types[index]))
      continue;
    const char *first = call->pointers[index];
    const char *last = first + (call->sizes[index] > 0 ? call->sizes[index] - 1 : 0);
    uintptr_t below = mapped_distance(first, -1, (int)call->device);
    uintptr_t above = mapped_distance(last, 1, (int)call->device);
    if (below <= (uintptr_t)first)
      *mapping = (Bytes){(uintptr_t)first - below, (uintptr_t)last + above + 1};
  }
}

static Transfer *new_transfer(Site *site, const Arguments *given, int64_t device) {
  size_t count = (size_t)given->count, array = count * sizeof(int64_t);
  Transfer *transfer = malloc(sizeof(Transfer) + (count * sizeof(Bytes)) + (4 * array));
  if (!transfer)
    return NULL;
  *transfer = (Transfer){.site = site, .arguments = *given, .mappings = (Bytes *)(transfer + 1)};
  char *arrays = (char *)(transfer->mappings + count);
  for (size_t index = 0; index < count; index++)
    transfer->mappings[index] = (Bytes){0, UINTPTR_MAX};
  transfer->arguments.device = device;
  transfer->arguments.bases = (void **)memcpy(arrays, (void *)given->bases, array);
  transfer->arguments.pointers = (void **)memcpy(arrays + array, (void *)given->pointers, array);
  transfer->arguments.sizes = memcpy(arrays + (2 * array), given->sizes, array);
  transfer->arguments.types = memcpy(arrays + (3 * array), given->types, array);
  return transfer;
}

static void *work(void *opened) {
  Stream *stream = opened;
  pthread_mutex_lock(&stream->lock);
  while (!stream->is_closed) {
    Transfer *transfer = stream->queue;
    if (!transfer) {
      pthread_cond_wait(&stream->changed, &stream->lock);
      continue;
    }
    for (Transfer *next = transfer; next && next->site->kind != BEGIN; next = next->next)
      if (!next->is_bounded)
        bound_mappings(next);
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    const Arguments *call = &transfer->arguments;
    int64_t start = now();
    transfer->site->entry(call->location, call->device, (int32_t)call->count, call->bases,
                          call->pointers, call->sizes, call->types, call->names, NULL);
    pthread_mutex_lock(&stream->lock);
    stream->hidden_nanoseconds += now() - start;
    stream->queue = transfer->next;
    stream->length--;
    free(transfer);
    pthread_cond_broadcast(&stream->changed);
  }
  pthread_mutex_unlock(&stream->lock);
  return NULL;
}

/// A thread inherits its creator's affinity, which OpenMP may have narrowed to one core. This gives
/// it the program's other places.
static void widen_affinity(pthread_attr_t *attributes) {
  if (!omp_get_proc_bind())
    return;
  cpu_set_t others;
  CPU_ZERO(&others);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int processors[CPU_SETSIZE], count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE)
      return;
    omp_get_place_proc_ids(place, processors);
    for (int index = 0; index < count; index++)
      CPU_SET(processors[index], &others);
  }
  CPU_CLR(sched_getcpu(), &others);
  if (CPU_COUNT(&others) > 0)
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

static bool open_stream(Stream *stream, Transfer *first, const AddressSpace *space,
                        int64_t spent_nanoseconds) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0)
    return false;
  widen_affinity(&attributes);
  *stream = (Stream){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .queue = first,
                     .length = 1,
                     .opener = first->site,
                     .hidden_nanoseconds = -spent_nanoseconds,
                     .space = *space};

  // The program's signals must not reach a thread that it does not know of. A fault has to.
  sigset_t blocked, own;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_BLOCK, &blocked, &own);
  stream->is_active = pthread_create(&stream->worker, &attributes, work, stream) == 0;
  pthread_sigmask(SIG_SETMASK, &own, NULL);
  pthread_attr_destroy(&attributes);
  return stream->is_active;
}

/// Data may be present already, or the work short. Such a site runs in place for ever longer.
static void learn(Site *site, int64_t hidden_nanoseconds) {
  int64_t pause = hidden_nanoseconds < LEAST_GAIN_NANOSECONDS ? (site->last_pause * 2) + 1 : 0;
  site->last_pause = pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
  site->pause = site->last_pause / 2;
}

static bool takes_pause(Site *site) {
  if (site->pause <= 0)
    return false;
  site->pause--;
  return true;
}

/// Takes the stream locked and empty.
static void close_stream(Stream *stream) {
  stream->is_closed = true;
  pthread_cond_broadcast(&stream->changed);
  pthread_mutex_unlock(&stream->lock);
  pthread_join(stream->worker, NULL);
  pthread_cond_destroy(&stream->changed);
  pthread_mutex_destroy(&stream->lock);
  stream->is_active = false;
  learn(stream->opener, stream->hidden_nanoseconds);
}

/// Takes the stream locked, and returns when at most `left` transfers are unfinished.
static void drain(Stream *stream, int64_t left) {
  int64_t start = now();
  while (stream->length > left)
    pthread_cond_wait(&stream->changed, &stream->lock);
  stream->hidden_nanoseconds -= now() - start;
}

static void append(Stream *stream, Transfer *transfer) {
  pthread_mutex_lock(&stream->lock);
  drain(stream, LONGEST_QUEUE - 1);
  Transfer **end = &stream->queue;
  while (*end)
    end = &(*end)->next;
  *end = transfer;
  stream->length++;
  pthread_cond_broadcast(&stream->changed);
  pthread_mutex_unlock(&stream->lock);
}

/// Whether a beginning would find all its sections on the device, and so copy nothing.
static bool is_present(const Arguments *call, int device) {
  for (int64_t index = 0; index < call->count; index++) {
    int64_t type = call->types[index];
    if ((type & TO) && !(type & (LITERAL | PRIVATE | ATTACH)) &&
        ((type & ALWAYS) || !omp_target_is_present(call->pointers[index], device)))
      return false;
  }
  return true;
}

/// Another process may learn from any store, or from the time, that such bytes are its to use.
static bool copies_shared_memory(const Arguments *call, AddressSpace *space) {
  for (int64_t index = 0; index < call->count; index++) {
    int64_t type = call->types[index];
    if ((type & (TO | FROM)) && !(type & (LITERAL | PRIVATE | ATTACH)) &&
        may_be_shared(space, bytes_at(call->pointers[index], call->sizes[index])))
      return true;
  }
  return false;
}

/// Returns the check that failed, or null.
static const char *issue(Stream *stream, Site *site, const Arguments *given, const Range *ranges,
                         int64_t range_count) {
  // The default device is a setting of the calling thread.
  int64_t device = given->device == -1 ? omp_get_default_device() : given->device;
  if (device < 0 || device >= count_devices())
    return "device";
  if (!stream->is_active) {
    load_images(given->location, device);
    if (site->kind == BEGIN && !site->is_forced && !site->is_overtaken &&
        is_present(given, (int)device))
      return "gain";
  }

  Transfer *transfer = new_transfer(site, given, device);
  if (!transfer)
    return "allocation";
  // Asking the table would wait for a copy in flight, so the worker does it between two.
  if (!stream->is_active)
    bound_mappings(transfer);
  const char *failed = NULL;
  AddressSpace unknown = {0};
  int64_t start = now();
  if (!premises_hold(ranges, range_count) || conflicts(transfer, ranges, range_count)) {
    failed = "overlap";
  } else if (copies_shared_memory(given, stream->is_active ? &stream->space : &unknown)) {
    failed = "shared";
    learn(site, 0);
  } else if (stream->is_active) {
    append(stream, transfer);
  } else if (!open_stream(stream, transfer, &unknown, now() - start)) {
    failed = "thread";
  }
  if (failed)
    free(transfer);
  return failed;
}

/// The original neither changes `errno` here, nor can it be cancelled.
typedef struct {
  int error;
  int cancel_state;
} Caller;

static Caller enter(void) {
  Caller caller = {.error = errno};
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
  return caller;
}

static void leave(Caller caller) {
  pthread_setcancelstate(caller.cancel_state, NULL);
  errno = caller.error;
}

int64_t ferrite_issue(Stream *stream, Site *site, const Arguments *arguments, int64_t is_large,
                      const Range *ranges, int64_t range_count) {
  Caller caller = enter();
  const char *failed = NULL;
  // Behind another transfer, the alternative is to wait for that one.
  if (!stream->is_active && !is_large)
    failed = "size";
  else if (!stream->is_active && !site->is_forced && takes_pause(site))
    failed = "gain";
  else
    failed = issue(stream, site, arguments, ranges, range_count);
  if (failed)
    trace(site, "transfer not issued; failed check: ", failed);
  else
    trace(site, "transfer issued", "");
  leave(caller);
  return !failed;
}

/// A print may tell another thread that an array is its to use.
static bool is_alone(Stream *stream) {
  long threads;
  if (!stream->is_active)
    return is_only_thread(0, &threads);
  if (!stream->is_alone)
    stream->is_alone = is_only_thread(1, &threads);
  return stream->is_alone;
}

int64_t ferrite_may_pass(Stream *stream, const Site *site, const void *function, int64_t kind,
                         int64_t streams) {
  // It will not be issued.
  if (site && !stream->is_active && !site->is_forced && site->pause > 0)
    return true;
  Caller caller = enter();
  bool may = are_plain_streams(streams) && !may_throw(streams) &&
             is_unhooked(function, (LibraryKind)kind) &&
             (!prints((LibraryKind)kind) || is_alone(stream));
  if (!may && site)
    trace(site, "transfer not issued; failed check: ", "library");
  else if (!may)
    trace(stream->opener, "transfer awaited early; failed check: ", "library");
  leave(caller);
  return may;
}

/// Takes the stream locked. The last wait of a window ends the thread.
static void settle(Stream *stream, int64_t left) {
  drain(stream, left);
  if (stream->length == 0)
    close_stream(stream);
  else
    pthread_mutex_unlock(&stream->lock);
}

/// Whether a conflict may yet go away, once the worker has bounded a download's mappings.
static bool is_undecided(const Stream *stream, const Range *ranges, int64_t range_count) {
  for (const Transfer *transfer = stream->queue; transfer; transfer = transfer->next)
    if (!transfer->is_bounded && transfer->site->kind != BEGIN)
      for (const Range *range = ranges; range < ranges + range_count; range++)
        if ((range->use & MAY_HOLD_POINTER) && conflicts(transfer, range, 1))
          return true;
  return false;
}

void ferrite_wait_for_ranges(Stream *stream, const Range *ranges, int64_t range_count) {
  Caller caller = enter();
  bool are_right = premises_hold(ranges, range_count);
  pthread_mutex_lock(&stream->lock);
  int64_t start = now();
  while (is_undecided(stream, ranges, range_count))
    pthread_cond_wait(&stream->changed, &stream->lock);
  stream->hidden_nanoseconds -= now() - start;
  int64_t left = 0;
  for (const Transfer *transfer = stream->queue; transfer; transfer = transfer->next) {
    bool is_needed = !are_right || conflicts(transfer, ranges, range_count);
    if (is_needed)
      trace(transfer->site, "transfer awaited early; failed check: ", "overlap");
    left = is_needed ? 0 : left + 1;
  }
  settle(stream, left);
  leave(caller);
}

void ferrite_wait(Stream *stream, const Site *site) {
  Caller caller = enter();
  pthread_mutex_lock(&stream->lock);
  int64_t left = 0;
  for (const Transfer *transfer = stream->queue; site && transfer; transfer = transfer->next)
    left = transfer->site == site ? 0 : left + 1;
  settle(stream, left);
  leave(caller);
}
