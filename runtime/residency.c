// Keeps the arrays of kernels on their devices. The plugin links this into a module that needs it.
//
// A launch itself is unchanged: it finds a kept section present, and copies nothing. This file
// makes the copies in its place, when they are needed. A byte is uploaded only where the launch
// would have done so, and downloaded only after one would have.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "roles.h"

#include <errno.h>

/// An array goes when the launch that last mapped it runs this often without it.
enum { MOST_IDLE_RUNS = 2 };

/// To copy less takes about as long as to start a thread, or to call the runtime a few times.
enum { LARGE_BYTES = 1 << 20 };

/// A small launch that has gained nothing this often goes back to its own copies for a while.
enum { MOST_MISSES = 16, LONGEST_PAUSE = 1024 };

static const Bytes EVERYWHERE = {0, UINTPTR_MAX};

static int64_t cost_of_copy(Bytes copied) {
  int64_t bytes = (int64_t)length(copied);
  return (bytes < LARGE_BYTES ? bytes / CACHED_SPEEDUP : bytes) + COPY_COST;
}

static void note_gain(Kernel *kernel, Bytes saved) {
  repay(kernel, cost_of_copy(saved));
  if (kernel->misses)
    kernel->misses = kernel->pause = 0;
}

static uint64_t bytes_that_may_stay(const Kernel *kernel, const LaunchBlock *block) {
  uint64_t bytes = 0;
  for (uint32_t index = 0; index < block->count; index++)
    bytes += kernel->facts[index] & MAY_STAY ? block->sizes[index] : 0;
  return bytes;
}

/// Counts a run as a miss, until it turns out to gain. Each pause is longer than the last.
static bool takes_pause(const Residence *residence, Kernel *kernel, uint64_t bytes) {
  // An array that stays may have been uploaded ahead for this launch.
  if (kernel->copies_little && !residence->first)
    bytes = 0;
  repay(kernel, ((int64_t)bytes + LAUNCH_COST) / SHARE_OF_LAUNCH);
  if (!residence->first && is_in_debt(kernel)) {
    trace(kernel, "array not kept; failed check: ", "gain");
    return true;
  }
  if (bytes >= LARGE_BYTES || kernel->site.is_forced)
    return false;
  if (kernel->pause > 0) {
    kernel->pause--;
    return true;
  }
  int64_t misses = ++kernel->misses;
  if (misses % MOST_MISSES == 0) {
    kernel->pause = misses < LONGEST_PAUSE / 8 ? 8 * misses : LONGEST_PAUSE;
    trace(kernel, "no array kept for a while; failed check: ", "gain");
  }
  return false;
}

/// Resolves the default device, and returns whether there is such a device.
static bool find_device(Arguments *call) {
  if (call->device == -1)
    call->device = omp_get_default_device();
  return call->device >= 0 && call->device < omp_get_num_devices();
}

static void evict_idle(const Launch *launch) {
  for (Resident *resident = launch->residence->first, *next; resident; resident = next) {
    next = resident->next;
    if (resident->user == launch->kernel && !meets_launch(&launch->call, resident->bytes) &&
        ++resident->idle_runs >= MOST_IDLE_RUNS)
      evict(launch->residence, resident);
  }
}

/// The array that has all of a section, and can serve for it.
static Resident *home_of(const Launch *launch, Bytes section) {
  Resident *resident = first_at(launch->residence, section);
  bool serves = resident && resident->device == launch->call.device &&
                contains(resident->bytes, section) && keeps_alignment(resident, section);
  return serves ? resident : NULL;
}

/// At most what the launch has yet to allocate. `used` gets what it has of the arrays that stay.
static uintptr_t bytes_to_allocate(const Launch *launch, uintptr_t *used) {
  const Arguments *call = &launch->call;
  uintptr_t needed = 0;
  for (int64_t index = 0; index < call->count; index++) {
    Bytes section = bytes_of(call, index);
    if (launch->roles[index] == REPEATS || (call->types[index] & (LITERAL | ATTACH)))
      continue;
    if (launch->roles[index] && home_of(launch, section))
      *used += length(section);
    else if ((call->types[index] & PRIVATE) || !is_programs(launch, call->pointers[index]))
      needed += length(section);
  }
  return needed;
}

/// The runtime ends the program if a mapping does not fit. This only fails.
static bool device_has_room(uintptr_t bytes, int64_t device) {
  void *trial = omp_target_alloc(bytes, (int)device);
  if (trial)
    omp_target_free(trial, (int)device);
  return trial;
}

/// Whether the launch fits beside what is kept for others, and beside the margins of its own
/// arrays.
static bool fits(const Launch *launch) {
  uintptr_t used = 0, kept = 0, needed = bytes_to_allocate(launch, &used);
  for (Resident *resident = launch->residence->first; resident; resident = resident->next)
    kept += length(resident->room);
  bool has_margins = false;
  for (int64_t index = 0; index < launch->call.count; index++) {
    Bytes section = bytes_of(&launch->call, index);
    if ((launch->roles[index] & STAYS) && !home_of(launch, section))
      has_margins |=
          (launch->kernel->facts[index] & MAY_GROW) || first_at(launch->residence, section);
  }
  if (needed == 0 || (kept == used && !has_margins))
    return true;
  return device_has_room(needed + (has_margins ? needed / 4 : 0), launch->call.device);
}

/// A record of some bytes, for a section that is in them. Nothing is mapped yet.
static Resident *new_resident(const Launch *launch, int64_t index, Bytes bytes) {
  const Arguments *call = &launch->call;
  Resident *resident = malloc(sizeof(Resident));
  if (resident) {
    *resident = (Resident){.bytes = bytes,
                           .room = bytes,
                           .base = (uintptr_t)call->bases[index],
                           .device = (int)call->device,
                           .location = call->location,
                           .name = call->names ? call->names[index] : NULL,
                           .sections = sections_of(launch, index),
                           .user = launch->kernel,
                           .is_new = true,
                           .maker = launch->kernel};
    set_wholly(resident, ON_HOST);
  }
  return resident;
}

/// Takes an array that has just been mapped. It has no copy of its own if the device shares the
/// host's memory, nor if an implicit map has met a part that the program had mapped. Then it is
/// given up.
static void adopt(Residence *residence, Resident *resident) {
  const void *first = pointer_to(resident->bytes.begin),
             *last = pointer_to(resident->bytes.end - 1);
  const void *copy = omp_get_mapped_ptr(first, resident->device);
  if (!copy || copy == first || !omp_target_is_present(last, resident->device)) {
    trace(resident->user, "array not kept; failed check: ", "copy");
    unmap(resident);
    return;
  }
  trace(resident->user, "array kept", "");
  resident->next = residence->first;
  residence->first = resident;
}

/// Makes way for a section that has no home. Returns the bytes to map for it: with those of the
/// array that it nearly is, so that two such sections do not evict each other for ever.
static Bytes clear_place(const Launch *launch, int64_t index) {
  Residence *residence = launch->residence;
  Bytes section = bytes_of(&launch->call, index), wider = section;
  Resident *near = residence->first;
  while (near && !overlap(near->bytes, section))
    near = near->next;
  if (near && near->device == launch->call.device && !(launch->call.types[index] & IMPLICIT)) {
    wider = hull(near->bytes, section);
    evict_all_at(residence, section, near);
    if (contains(near->room, wider) && keeps_alignment(near, section)) {
      grow(near, wider);
      return wider;
    }
    Resident widened = {.room = wider};
    if (length(wider) - length(section) > length(section) / 4 ||
        !keeps_alignment(&widened, section))
      wider = section;
  }
  evict_all_at(residence, section, NULL);
  return wider;
}

/// Shrinks the margins around `bytes` so that they do not meet `other`.
static Bytes avoiding(Bytes room, Bytes bytes, Bytes other) {
  if (overlap(room, other) && other.end <= bytes.begin)
    room.begin = bytes.begin;
  if (overlap(room, other) && other.begin >= bytes.end)
    room.end = other.begin;
  return room;
}

/// Guesses how far an array may grow. A section that starts a little past its pointer is taken to
/// be an interior, with as much beyond it. Any other gets an eighth more at its end.
static Bytes room_for(const Launch *launch, const Resident *resident) {
  Residence *residence = launch->residence;
  Bytes bytes = resident->bytes;
  uintptr_t border = bytes.begin - resident->base, most = length(bytes) / 8;
  Bytes room = border > 0 && border <= most ? (Bytes){resident->base, bytes.end + border}
                                            : (Bytes){bytes.begin, bytes.end + most};
  // The margins may be another's memory, so no one may be there to find them present.
  if (observer(&residence->known, launch->kernel, bytes))
    return bytes;
  room = common(room, unshared_run(&residence->known.space, bytes));
  for (const Resident *other = residence->first; other; other = other->next)
    room = avoiding(room, bytes, other->room);
  for (int64_t index = 0; index < launch->call.count; index++) {
    room = avoiding(room, bytes, bytes_of(&launch->call, index));
    room = avoiding(room, bytes, attached_by(&launch->call, index));
  }
  Resident widened = {.room = room};
  return contains(room, bytes) && keeps_alignment(&widened, bytes) ? room : bytes;
}

/// Tries to give a section a home.
static void settle(const Launch *launch, int64_t index) {
  Bytes section = bytes_of(&launch->call, index);
  if (home_of(launch, section))
    return;
  Bytes bytes = clear_place(launch, index);
  if (home_of(launch, section))
    return;
  Resident *resident = new_resident(launch, index, bytes);
  if (!resident)
    return;
  int64_t type = launch->call.types[index];
  bool wants_room = (launch->kernel->facts[index] & MAY_GROW) && !(type & IMPLICIT) &&
                    (type & FROM) && (launch->roles[index] & CHANGES) &&
                    !launch->kernel->is_crowded;
  Bytes room = wants_room ? room_for(launch, resident) : bytes;
  if (length(room) == length(bytes) || !map_with_room(resident, room)) {
    bool uploads = (type & TO) && length(bytes) == length(section);
    call_runtime(__tgt_target_data_begin_mapper, resident, bytes,
                 (type & IMPLICIT) | (uploads ? TO : 0));
    set_wholly(resident, uploads ? ON_BOTH : ON_HOST);
  }
  if (length(bytes) < LARGE_BYTES)
    launch->kernel->debt += KEEPING_COST;
  adopt(launch->residence, resident);
}

static void leave_to_launch(const Launch *launch, int64_t index) {
  launch->roles[index] = 0;
  evict_all_at(launch->residence, bytes_of(&launch->call, index), NULL);
  evict_all_at(launch->residence, attached_by(&launch->call, index), NULL);
}

static bool saves_copy(const Resident *home, Bytes section, int role) {
  return !home->is_new &&
         (((role & TO) && bytes_with(ON_HOST, home, section) < length(section) / 2) ||
          ((role & FROM) && bytes_with(ON_DEVICE, home, section) > 0));
}

/// Makes the device's copy of a section what the launch would have made it.
static void fill(const Launch *launch, int64_t index, Resident *home) {
  Bytes section = bytes_of(&launch->call, index);
  if (saves_copy(home, section, launch->roles[index])) {
    note_gain(home->user, section);
    note_gain(launch->kernel, section);
    Kernel *asker = launch->residence->known.asker;
    if (asker && asker != home->user && asker != launch->kernel)
      repay(asker, cost_of_copy(section));
  }
  home->sections |= sections_of(launch, index);
  home->user = launch->kernel;
  home->idle_runs = 0;
  home->is_new = false;
  // The host is not to see what the kernel writes here, so it takes its values first.
  if ((launch->roles[index] & (CHANGES | FROM)) == CHANGES)
    share_from(ON_DEVICE, home, section);
  if (launch->roles[index] & TO)
    share_from(ON_HOST, home, section);
}

/// Returns the check that failed for the whole launch, or null.
static const char *prepare(Launch *launch, bool is_paused) {
  Arguments *call = &launch->call;
  if (!find_device(call))
    return "device";
  if (launch->residence->known.device != call->device)
    load_images(call->location, call->device);
  launch->residence->known.device = call->device;
  if (!is_confined(launch))
    return "pointer";
  if (is_paused)
    memset(launch->roles, 0, call->count);
  else
    assign_roles(launch, true);
  for (int64_t index = 0; index < call->count; index++)
    if (!launch->roles[index] && !(launch->kernel->facts[index] & IS_NUMBER))
      leave_to_launch(launch, index);
  evict_idle(launch);
  launch->residence->is_off = !fits(launch);
  if (launch->residence->is_off)
    return "memory";
  for (int64_t index = 0; index < call->count; index++)
    if (launch->roles[index] & STAYS)
      settle(launch, index);
  // Making way for one section may have evicted another.
  for (int64_t index = 0; index < call->count; index++)
    if ((launch->roles[index] & STAYS) && !home_of(launch, bytes_of(call, index)))
      leave_to_launch(launch, index);
  for (int64_t index = 0; index < call->count; index++) {
    Resident *home = launch->roles[index] & STAYS ? home_of(launch, bytes_of(call, index)) : NULL;
    if (home)
      fill(launch, index, home);
  }
  return NULL;
}

/// Under unified shared memory, and on a zero-copy device, the runtime maps nothing. That shows
/// only when it is asked to: `omp_get_mapped_ptr` gives null for an unmapped address on any device.
static bool has_own_memory(Residence *residence) {
  const Arguments *running = &residence->running;
  for (const Resident *resident = residence->first; resident; resident = resident->next)
    if (resident->device == running->device)
      return true;
  Resident probe = {.device = (int)running->device, .location = running->location};
  call_runtime(__tgt_target_data_begin_mapper, &probe, bytes_at(&probe, 1), 0);
  bool is_mapped = omp_target_is_present(&probe, probe.device);
  call_runtime(__tgt_target_data_end_mapper, &probe, bytes_at(&probe, 1), 0);
  return is_mapped;
}

/// Large sections hide the cost of these helpers only if the launch has to copy them.
static void note_large_launch(const Launch *launch) {
  uintptr_t used = 0;
  bool copies_little =
      !launch->residence->first &&
      (bytes_to_allocate(launch, &used) < LARGE_BYTES || !has_own_memory(launch->residence));
  if (launch->kernel->copies_little != copies_little)
    launch->kernel->copies_little = copies_little;
}

/// The original leaves `errno` alone where the host's code runs, so each entry point keeps it.
void ferrite_release(Residence *residence) {
  int error = errno;
  evict_all_at(residence, EVERYWHERE, NULL);
  errno = error;
}

void ferrite_before_launch(Residence *residence, Kernel *kernel, void *location, int64_t device,
                           const LaunchBlock *block) {
  uint64_t bytes = bytes_that_may_stay(kernel, block);
  bool is_paused = takes_pause(residence, kernel, bytes);
  residence->is_prepared = false;
  residence->arriving = NULL;
  if (is_paused && !residence->first)
    return;
  if (!residence->first)
    residence->known = (Surroundings){.device = -1};
  int error = errno;
  Arguments call = {location,        device,       block->count, block->bases,
                    block->pointers, block->sizes, block->types, block->names};
  Launch launch = {residence, kernel, call, residence->roles};
  const char *failed = residence->is_off ? NULL : prepare(&launch, is_paused);
  if (failed)
    trace(kernel, "no array kept; failed check: ", failed);
  residence->is_prepared = !failed && !residence->is_off;
  residence->running = launch.call;
  if (!residence->is_prepared)
    ferrite_release(residence);
  else if (bytes >= LARGE_BYTES)
    note_large_launch(&launch);
  errno = error;
}

/// Leaves a role only to the sections that can be uploaded while `running` runs. Returns their
/// size.
static uintptr_t choose_ahead(const Launch *next, const Arguments *running) {
  uintptr_t bytes = 0;
  for (int64_t index = 0; index < next->call.count; index++) {
    Bytes section = bytes_of(&next->call, index);
    bool is_free = (next->roles[index] & TO) && !meets_launch(running, section);
    Resident *old = is_free ? first_at(next->residence, section) : NULL;
    if (old && is_wholly(old, ON_HOST) && !meets_launch(running, old->bytes))
      evict(next->residence, old);
    if (is_free && !first_at(next->residence, section))
      bytes += length(section);
    else
      next->roles[index] = 0;
  }
  return bytes;
}

static void issue_ahead(const Launch *next) {
  Residence *residence = next->residence;
  int64_t types[MOST_ENTRIES];
  for (int64_t index = 0; index < next->call.count; index++) {
    Bytes section = bytes_of(&next->call, index);
    Resident *resident = next->roles[index] ? new_resident(next, index, section) : NULL;
    types[index] = resident ? next->call.types[index] & (TO | IMPLICIT) : LITERAL;
    if (resident) {
      set_wholly(resident, ON_BOTH);
      resident->next = residence->arriving;
      residence->arriving = resident;
    }
  }
  Arguments call = next->call;
  call.bases = call.pointers;
  call.types = types;
  if (!ferrite_issue(&residence->stream, &next->kernel->site, &call, true, NULL, 0))
    for (Resident *unused; (unused = residence->arriving); free(unused))
      residence->arriving = unused->next;
}

/// Most launches have nothing large to upload, and find that out here.
static bool may_upload_much(const Launch *next) {
  uintptr_t bytes = 0;
  for (int64_t index = 0; index < next->call.count; index++)
    if ((next->kernel->facts[index] & MAY_STAY) && (next->call.types[index] & TO)) {
      const Resident *old = first_at(next->residence, bytes_of(&next->call, index));
      bytes += old && !is_wholly(old, ON_HOST) ? 0 : next->call.sizes[index];
    }
  return bytes >= (next->kernel->site.is_forced ? 1 : LARGE_BYTES);
}

int64_t ferrite_may_look_ahead(Residence *residence) {
  int error = errno;
  bool may =
      residence->is_prepared && !shares_with_device(&residence->known) && has_own_memory(residence);
  errno = error;
  return may;
}

void ferrite_upload_ahead(Residence *residence, Kernel *next, const Arguments *arguments) {
  uint8_t roles[MOST_ENTRIES];
  Launch launch = {residence, next, *arguments, roles};
  int error = errno;
  bool is_wanted = may_upload_much(&launch) && find_device(&launch.call);
  if (is_wanted && launch.call.device != residence->running.device)
    load_images(launch.call.location, launch.call.device);
  if (is_wanted && is_confined(&launch)) {
    assign_roles(&launch, false);
    Launch running = {residence, NULL, residence->running, residence->roles};
    uintptr_t bytes = choose_ahead(&launch, &running.call), used = 0;
    if (bytes >= (next->site.is_forced ? 1 : LARGE_BYTES)) {
      // There must be room for both launches, or the next would have to start again.
      bytes = bytes_to_allocate(&running, &used) + bytes_to_allocate(&launch, &used);
      residence->is_off = !device_has_room(bytes, launch.call.device);
      if (residence->is_off)
        trace(next, "no array kept; failed check: ", "memory");
      else
        issue_ahead(&launch);
    }
  }
  errno = error;
}

void ferrite_after_launch(Residence *residence, int32_t status) {
  const Arguments *call = &residence->running;
  int error = errno;
  if (residence->stream.is_active)
    ferrite_wait(&residence->stream, NULL);
  for (Resident *arrived; (arrived = residence->arriving); adopt(residence, arrived))
    residence->arriving = arrived->next;
  for (int64_t index = 0; residence->is_prepared && index < call->count; index++) {
    Bytes section = bytes_of(call, index);
    int role = status == 0 ? residence->roles[index] : 0;
    Resident *home = role & CHANGES ? first_at(residence, section) : NULL;
    if (home)
      note_write(role & FROM ? ON_DEVICE : ON_HOST, home, section);
  }
  if (status != 0) {
    residence->is_off = true;
    ferrite_release(residence);
  }
  errno = error;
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
      share_from(ON_DEVICE, resident, bytes);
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

void ferrite_host_uses(Residence *residence, int64_t use, uintptr_t begin, int64_t size,
                       uint64_t sections) {
  // An allocation that has failed has its size too.
  if (use == FREE && !begin)
    return;
  int error = errno;
  if (size >= 0)
    use_bytes(residence, (Use)use, (Bytes){begin, begin + size}, sections);
  else if (use != FREE)
    use_bytes(residence, use == OVERWRITE ? WRITE : (Use)use, EVERYWHERE, sections);
  else
    free_allocation(residence, begin, sections);
  errno = error;
}

void ferrite_host_uses_ranges(Residence *residence, const Range *ranges, int64_t count,
                              uint64_t sections) {
  int error = errno;
  bool are_right = premises_hold(ranges, count);
  for (const Range *range = ranges; range < ranges + count; range++)
    use_bytes(residence, range->use & WRITES ? WRITE : READ,
              are_right ? (Bytes){range->begin, range->end} : EVERYWHERE, sections);
  errno = error;
}

void ferrite_host_prints(Residence *residence, FILE *stream) {
  int error = errno;
  if (!is_on_file(stream))
    ferrite_release(residence);
  errno = error;
}

/// A thread that is cancelled there would leave its arrays mapped.
static bool may_be_cancelled(LibraryKind kind) {
  return (kind == PRINTS || kind == INSERTS) && (imports() & CANCELS_THREADS);
}

static bool is_plain_call(Surroundings *known, const void *function, LibraryKind kind,
                          int64_t streams) {
  if (!are_plain_streams(streams))
    return false;
  for (int index = 0; index < KNOWN_FUNCTIONS; index++)
    if (known->unhooked[index] == function)
      return true;
  if (may_be_cancelled(kind) || !is_unhooked(function, kind))
    return false;
  known->unhooked[known->unhooked_count++ % KNOWN_FUNCTIONS] = function;
  return true;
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
