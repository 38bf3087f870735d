// What the host announces between launches: its accesses, its calls, and its paths to an exit. This
// is a part of residency.c.

#ifndef FERRITE_HOST_USES_H
#define FERRITE_HOST_USES_H

#include "placement.h"

#include <errno.h>
#include <malloc.h>

/// Many small copies take longer than one of all.
static void fetch(Resident *resident, Bytes bytes) {
  enum { FREE_FETCHES = 8, SHARE_OF_COPY = 4 };
  if (bytes_with(ON_DEVICE, resident, bytes) > 0 &&
      ++resident->fetches > FREE_FETCHES + (length(resident->bytes) / COPY_COST / SHARE_OF_COPY))
    bytes = resident->bytes;
  share_from(ON_DEVICE, resident, bytes);
}

static void count_guard(Residence *residence) {
  if (--residence->guards_left < 0)
    evict_all_at(residence, EVERYWHERE, NULL);
}

static void use_bytes(Residence *residence, Use use, Bytes bytes, uint64_t sections) {
  for (Resident *resident = residence->first, *next; resident; resident = next) {
    next = resident->next;
    if (!(resident->sections & sections) || !overlap(resident->bytes, bytes))
      continue;
    if (use == FREE && bytes_with(ON_DEVICE, resident, bytes) > 0)
      note_gain(resident->user, resident->bytes);
    // A write that only may happen must leave the other bytes their values.
    if (use == READ || use == WRITE)
      fetch(resident, bytes);
    if (use == WRITE || use == OVERWRITE || use == FREE)
      note_write(ON_HOST, resident, bytes);
    if (use == MAYBE_FREE || use == FREE)
      evict(residence, resident);
  }
}

/// Without its size, an allocation is known to hold only what was mapped through its own pointer.
static void free_allocation(Residence *residence, uintptr_t begin, uint64_t sections) {
  for (Resident *resident = residence->first; resident; resident = resident->next)
    if (resident->bytes.begin == begin ||
        (resident->base == begin && resident->bytes.begin > begin))
      set_wholly(resident, ON_HOST);
  use_bytes(residence, MAYBE_FREE, (Bytes){begin, UINTPTR_MAX}, sections);
}

static bool is_plain_call(Surroundings *known, const void *function, LibraryKind kind,
                          int64_t streams) {
  if (!are_plain_streams(streams))
    return false;
  for (int index = 0; index < KNOWN_FUNCTIONS; index++)
    if (known->unhooked[index] == function)
      return true;
  if (!is_unhooked(function, kind))
    return false;
  known->unhooked[known->unhooked_count++ % KNOWN_FUNCTIONS] = function;
  return true;
}

void cxx_delete(void *) __asm__("_ZdlPv") __attribute__((weak));
void cxx_delete_array(void *) __asm__("_ZdaPv") __attribute__((weak));

/// The C library knows that, unless the program has an allocator of its own.
static int64_t size_of_block(Surroundings *known, uintptr_t block) {
  const void *functions[] = {free, malloc_usable_size, cxx_delete, cxx_delete_array};
  for (int index = 0; index < 4; index++)
    if (functions[index] && !is_plain_call(known, functions[index], COMPUTES, 0))
      return -1;
  return (int64_t)malloc_usable_size(pointer_to(block));
}

void ferrite_host_uses(Residence *residence, int64_t use, uintptr_t begin, int64_t size,
                       uint64_t sections) {
  // An allocation that has failed has its size too.
  if (use == FREE && !begin)
    return;
  int error = errno;
  if (size == FROM_MALLOC)
    size = size_of_block(&residence->known, begin);
  if (size >= 0)
    use_bytes(residence, (Use)use, (Bytes){begin, begin + size}, sections);
  else if (use != FREE)
    use_bytes(residence, use == OVERWRITE ? WRITE : (Use)use, EVERYWHERE, sections);
  else
    free_allocation(residence, begin, sections);
  count_guard(residence);
  errno = error;
}

void ferrite_host_uses_ranges(Residence *residence, const Range *ranges, int64_t count,
                              uint64_t sections) {
  int error = errno;
  bool are_right = premises_hold(ranges, count);
  for (const Range *range = ranges; range < ranges + count; range++)
    use_bytes(residence, range->use & WRITES ? WRITE : READ,
              are_right ? (Bytes){range->begin, range->end} : EVERYWHERE, sections);
  count_guard(residence);
  errno = error;
}

void ferrite_host_uses_described(Residence *residence, int64_t use, const Descriptor *descriptor,
                                 const Descriptor *source) {
  if (!descriptor || (use != WRITE && !descriptor->base))
    return;
  Bytes bytes = described_bytes(descriptor);
  if (descriptor->extra || (use == WRITE && !conforms(descriptor, source)))
    ferrite_release(residence);
  else if (use == FREE)
    ferrite_host_uses(residence, FREE, descriptor->base, (int64_t)length(bytes), UINT64_MAX);
  else
    ferrite_host_uses(residence, use, bytes.begin, (int64_t)length(bytes), UINT64_MAX);
}

void ferrite_host_prints(Residence *residence, FILE *stream) {
  int error = errno;
  if (!is_on_file(stream))
    ferrite_release(residence);
  errno = error;
}

int64_t ferrite_is_plain_call(Residence *residence, const void *function, int64_t kind,
                              int64_t streams) {
  int error = errno;
  bool is_plain = is_plain_call(&residence->known, function, (LibraryKind)kind, streams);
  errno = error;
  return is_plain;
}

void ferrite_host_calls(Residence *residence, const void *function, int64_t kind, int64_t streams) {
  int error = errno;
  // The program's code cannot reach a private array, but it may leave this function by `longjmp`.
  if (!is_plain_call(&residence->known, function, (LibraryKind)kind, streams))
    ferrite_release(residence);
  errno = error;
}

/// Unknown code may allocate on a device too. So arrays stay only while they take at most a quarter
/// of the room.
static bool leaves_room(Residence *residence) {
  enum { SPARE_SHARES = 3 };
  uintptr_t kept = 0;
  for (const Resident *resident = residence->first; resident; resident = resident->next) {
    if (resident->device != residence->first->device)
      return false;
    kept += length(resident->room);
  }
  if (kept > residence->tried_bytes && !residence->is_cramped) {
    residence->is_cramped = !device_has_room(SPARE_SHARES * kept, residence->first->device);
    residence->tried_bytes = kept;
  }
  return !residence->is_cramped;
}

void ferrite_host_calls_unknown(Residence *residence) {
  int error = errno;
  for (Resident *resident = residence->first, *next; resident; resident = next) {
    next = resident->next;
    bool is_sheltered = !(resident->sections & REACHABLE) && !resident->is_held;
    bool has_margins = length(resident->room) != length(resident->bytes);
    if (is_sheltered && has_margins)
      resident->maker->is_crowded = true;
    if (!is_sheltered || has_margins)
      evict(residence, resident);
  }
  if (residence->first && ((imports() & ABANDONS_FRAMES) || !leaves_room(residence))) {
    trace(residence->first->user, "no array kept across a call; failed check: ",
          imports() & ABANDONS_FRAMES ? "jumps" : "memory");
    ferrite_release(residence);
  }
  residence->known = (Surroundings){.device = residence->known.device};
  count_guard(residence);
  errno = error;
}

static int64_t number_at(const void *numbers, uintptr_t index, int64_t size) {
  switch (size) {
  case 1:
    return ((const int8_t *)numbers)[index];
  case 2:
    return ((const int16_t *)numbers)[index];
  case 4:
    return ((const int32_t *)numbers)[index];
  default:
    return ((const int64_t *)numbers)[index];
  }
}

/// The host's loop may end early, or skip some of the numbers. So the kernel does the reading.
static bool scan(Bytes left, int64_t size, int64_t extremes[2]) {
  int64_t buffer[1024], least = INT64_MAX, greatest = INT64_MIN;
  for (long self = syscall(SYS_gettid); left.begin < left.end;) {
    uintptr_t bytes = length(left) < sizeof buffer ? length(left) : sizeof buffer;
    struct iovec to = {buffer, bytes}, from = {pointer_to(left.begin), bytes};
    if (syscall(SYS_process_vm_readv, self, &to, 1L, &from, 1L, 0L) != (long)bytes)
      return false;
    for (uintptr_t index = 0; index < bytes / size; index++) {
      int64_t number = number_at(buffer, index, size);
      least = number < least ? number : least;
      greatest = number > greatest ? number : greatest;
    }
    left.begin += bytes;
  }
  extremes[0] = least;
  extremes[1] = greatest;
  return true;
}

/// The most that a precise guard can save.
static uintptr_t bytes_at_stake(const Residence *residence) {
  uintptr_t bytes = 0;
  for (const Resident *resident = residence->first; resident; resident = resident->next)
    if (!is_wholly(resident, ON_HOST))
      bytes += COPY_COST + length(resident->bytes) - bytes_with(ON_HOST, resident, resident->bytes);
  return bytes;
}

int64_t ferrite_guards_worth_while(Residence *residence) {
  /// A guard with a scan takes about as long as to copy so many bytes.
  enum { GUARD_COST = 24 << 10 };
  return 1 + (int64_t)(bytes_at_stake(residence) / GUARD_COST);
}

int64_t ferrite_scan(Residence *residence, uintptr_t first, uintptr_t last, int64_t size,
                     int64_t extremes[2]) {
  /// Each byte that is scanned must have a chance to save a copy of so many.
  enum { LEAST_SAVING = 4 };
  if (first > last || last - first >= bytes_at_stake(residence) / LEAST_SAVING)
    return false;
  int error = errno;
  Bytes numbers = {first & -size, (last & -size) + size};
  use_bytes(residence, READ, numbers, UINT64_MAX);
  bool is_read = scan(numbers, size, extremes);
  errno = error;
  return is_read;
}

/// While a residence is exposed, its owner runs code that uses neither it nor a pending byte. So
/// any thread may release it.
static pthread_mutex_t exposure = PTHREAD_MUTEX_INITIALIZER;
static Residence *exposed;

void ferrite_expose(Residence *residence) {
  pthread_mutex_lock(&exposure);
  residence->is_exposed = !exposed;
  if (residence->is_exposed)
    exposed = residence;
  pthread_mutex_unlock(&exposure);
  if (!residence->is_exposed)
    ferrite_release(residence);
}

void ferrite_conceal(Residence *residence) {
  if (!residence->is_exposed)
    return;
  pthread_mutex_lock(&exposure);
  if (exposed == residence)
    exposed = NULL;
  pthread_mutex_unlock(&exposure);
  residence->is_exposed = false;
}

void ferrite_before_exit(void) {
  pthread_mutex_lock(&exposure);
  if (exposed)
    ferrite_release(exposed);
  exposed = NULL;
  pthread_mutex_unlock(&exposure);
}

#endif
