// Keeps the arrays of kernels on their devices. The plugin links this into a module that needs it.
//
// A launch itself is unchanged: it finds a kept section present, and copies nothing. This file
// makes the copies in its place, when they are needed. A byte is uploaded only where the launch
// would have done so, and downloaded only after one would have.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "directives.h"
#include "host_uses.h"

#include <errno.h>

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
  if (launch->construct->copies_little != copies_little)
    launch->construct->copies_little = copies_little;
}

/// The original leaves `errno` alone where the host's code runs, so each entry point keeps it.
void ferrite_release(Residence *residence) {
  int error = errno;
  evict_all_at(residence, EVERYWHERE, NULL);
  errno = error;
}

void ferrite_before_launch(Residence *residence, Construct *construct, void *location,
                           int64_t device, const LaunchBlock *block, int64_t iterations,
                           uint64_t blank) {
  Arguments call = {location,        device,       block->count, block->bases,
                    block->pointers, block->sizes, block->types, block->names};
  uint64_t bytes = bytes_that_may_stay(construct, &call);
  bool is_paused = takes_pause(residence, construct, bytes);
  residence->is_prepared = false;
  residence->arriving = NULL;
  if (is_paused && !residence->first)
    return;
  int error = errno;
  // The host's count shows that the loop runs once, and that its bounds are what the device has.
  bool is_counted = iterations <= INT32_MAX && (uint64_t)iterations == block->trip_count;
  Launch launch = {
      residence,     construct, call, residence->roles, .iterations = is_counted ? iterations : 0,
      .blank = blank};
  const char *failed = residence->is_off ? NULL : prepare(&launch, is_paused);
  if (failed)
    trace(construct, "no array kept; failed check: ", failed);
  residence->is_prepared = !failed && !residence->is_off;
  residence->running = launch.call;
  if (!residence->is_prepared)
    ferrite_release(residence);
  else
    note_held_writes(&launch);
  if (residence->is_prepared && bytes >= LARGE_BYTES)
    note_large_launch(&launch);
  errno = error;
}

/// Leaves a role only to the sections that can be uploaded while `running` runs. Returns their
/// size.
static uintptr_t choose_ahead(const Launch *next, const Arguments *running) {
  uintptr_t bytes = 0;
  for (int64_t index = 0; index < next->call.count; index++) {
    Bytes section = bytes_of(&next->call, index);
    bool is_free = (next->roles[index] & TO) && !meets_launch(running, section) &&
                   !(next->construct->facts[index] & IS_UNREAD);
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
  if (!ferrite_issue(&residence->stream, &next->construct->site, &call, true, NULL, 0))
    for (Resident *unused; (unused = residence->arriving); free(unused))
      residence->arriving = unused->next;
}

/// Most launches have nothing large to upload, and find that out here.
static bool may_upload_much(const Launch *next) {
  uintptr_t bytes = 0;
  for (int64_t index = 0; index < next->call.count; index++)
    if ((next->construct->facts[index] & MAY_STAY) && (next->call.types[index] & TO)) {
      const Resident *old = first_at(next->residence, bytes_of(&next->call, index));
      bytes += old && !is_wholly(old, ON_HOST) ? 0 : next->call.sizes[index];
    }
  return bytes >= (next->construct->site.is_forced ? 1 : LARGE_BYTES);
}

int64_t ferrite_may_look_ahead(Residence *residence) {
  int error = errno;
  bool may =
      residence->is_prepared && !shares_with_device(&residence->known) && has_own_memory(residence);
  errno = error;
  return may;
}

void ferrite_upload_ahead(Residence *residence, Construct *next, const Arguments *arguments) {
  uint8_t roles[MOST_ENTRIES];
  Launch launch = {residence, next, *arguments, .roles = roles};
  int error = errno;
  bool is_wanted = may_upload_much(&launch) && find_device(&launch.call);
  if (is_wanted && launch.call.device != residence->running.device)
    load_images(launch.call.location, launch.call.device);
  if (is_wanted && is_confined(&launch, false)) {
    assign_roles(&launch, false);
    Launch running = {residence, NULL, residence->running, .roles = residence->roles};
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

void ferrite_before_directive(Residence *residence, Construct *construct, int64_t kind,
                              void *location, int64_t device, int64_t count, void **bases,
                              void **pointers, int64_t *sizes, int64_t *types, void **names) {
  Arguments call = {location, device, count, bases, pointers, sizes, types, names};
  Launch launch = {residence, construct, call, residence->roles, .is_region = true};
  if (kind == BEGIN && construct &&
      takes_pause(residence, construct, bytes_that_may_stay(construct, &call)))
    launch.construct = NULL;
  if (!residence->first && (kind != BEGIN || !launch.construct))
    return;
  int error = errno;
  // The runtime ignores a directive for a device that it does not have.
  bool has_device = find_device(&launch.call);
  if (residence->is_off)
    ferrite_release(residence);
  else if (has_device && kind == BEGIN)
    begin_region(&launch);
  else if (has_device)
    for (int64_t index = 0; index < count; index++)
      (kind == END ? end_entry : update_entry)(&launch, index);
  errno = error;
}

void ferrite_publish_helpers(Residence *residence) {
  static const Helpers HELPERS = {
      ferrite_host_uses,   ferrite_host_uses_ranges,   ferrite_host_uses_described,
      ferrite_host_prints, ferrite_host_calls,         ferrite_host_calls_unknown,
      ferrite_scan,        ferrite_guards_worth_while, ferrite_release};
  residence->helpers = &HELPERS;
}
