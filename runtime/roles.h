// Decides at run time which entries of a launch can stay on the device.

#ifndef FERRITE_ROLES_H
#define FERRITE_ROLES_H

#include "observers.h"
#include "resident.h"

#include <unistd.h>

/// The role of an entry is its `TO` and `FROM`, with these.
enum { STAYS = 4, CHANGES = 8, REPEATS = 16 };

typedef struct {
  Residence *residence;
  Kernel *kernel;
  Arguments call;
  uint8_t *roles;
} Launch;

static inline void trace(const Kernel *kernel, const char *event, const char *check) {
  if (kernel->site.name)
    dprintf(STDERR_FILENO, "ferrite: %s: %s%s\n", kernel->site.name, event, check);
}

/// Whether it is what a lambda has captured. The runtime looks that up, and puts it in the copy.
static inline bool is_capture(int64_t type) { return (type & LITERAL) && (type & PTR_AND_OBJ); }

/// The host's bytes that an entry maps, copies or reads. A value may be a host pointer.
static inline Bytes bytes_of(const Arguments *call, int64_t index) {
  int64_t type = call->types[index];
  if ((type & LITERAL) && !is_capture(type))
    return bytes_at(call->pointers[index], 1);
  return bytes_at(type & ATTACH ? call->bases[index] : call->pointers[index], call->sizes[index]);
}

/// The same for the pointer that it attaches, if any.
static inline Bytes attached_by(const Arguments *call, int64_t index) {
  return bytes_at(call->bases[index], call->types[index] & PTR_AND_OBJ ? sizeof(void *) : 0);
}

static inline bool is_mapped(const Arguments *call, int64_t index) {
  return !(call->types[index] & (LITERAL | PRIVATE | ATTACH));
}

static inline bool points_into(const void *pointer, Bytes bytes) {
  return overlap(bytes_at(pointer, 1), bytes);
}

/// Whether the program has an address on the device.
static inline bool is_programs(const Launch *launch, const void *address) {
  const Resident *own = first_at(launch->residence, bytes_at(address, 1));
  return !(own && own->device == launch->call.device) &&
         omp_target_is_present(address, (int)launch->call.device);
}

static inline bool is_looked_up(const Arguments *call, int64_t index) {
  int64_t type = call->types[index];
  if (is_mapped(call, index))
    return call->sizes[index] == 0;
  return is_capture(type) || ((type & PRIVATE) && (type & ATTACH));
}

/// Whether each pointer that the runtime only looks up is within a mapped section. Any other may be
/// found through the base of a mapping, which a kept array lacks. Or it reaches the kernel as it
/// is, and some devices can follow it anywhere.
static inline bool is_confined(const Launch *launch) {
  const Arguments *call = &launch->call;
  for (int64_t index = 0; index < call->count; index++) {
    const void *pointer = call->pointers[index];
    if (is_mapped(call, index) && call->sizes[index] < 0)
      return false;
    bool is_found = !pointer || !is_looked_up(call, index);
    for (int64_t other = 0; other < call->count && !is_found; other++)
      is_found = is_mapped(call, other) && points_into(pointer, bytes_of(call, other));
    if (!is_found && !is_programs(launch, pointer))
      return false;
  }
  return true;
}

/// Whether the runtime would do nothing for `later` that it has not done for `first`.
static inline bool repeats(const Launch *launch, int64_t first, int64_t later) {
  const Arguments *call = &launch->call;
  return first < later &&
         (launch->kernel->facts[first] & launch->kernel->facts[later] & MAY_STAY) &&
         contains(bytes_of(call, first), bytes_of(call, later)) &&
         !(call->types[later] & ~call->types[first] & (TO | FROM));
}

/// Returns the check that keeps a section from staying, or null.
static inline const char *obstacle(const Launch *launch, int64_t index) {
  const Arguments *call = &launch->call;
  Bytes section = bytes_of(call, index);
  for (int64_t other = 0; other < call->count; other++) {
    if (launch->kernel->facts[other] & IS_NUMBER)
      continue;
    bool meets = overlap(section, bytes_of(call, other)) && !repeats(launch, index, other);
    if ((other != index && meets) || overlap(section, attached_by(call, other)))
      return "overlap";
    // A pointer that is present is attached only to a section that is new.
    if ((call->types[other] & ATTACH) && points_into(call->pointers[other], section) &&
        !(launch->kernel->facts[other] & IS_IDLE) && is_programs(launch, call->bases[other]))
      return "attachment";
  }
  bool is_present = is_programs(launch, pointer_to(section.begin)) ||
                    is_programs(launch, pointer_to(section.end - 1));
  if (is_present)
    return "present";
  // An array that stays has passed the other checks.
  const Resident *own = first_at(launch->residence, section);
  if ((launch->kernel->facts[index] & IS_PRIVATE) || (own && contains(own->bytes, section)))
    return NULL;
  return observer(&launch->residence->known, launch->kernel, section);
}

static inline bool is_written(const Launch *launch, int64_t index) {
  const Arguments *call = &launch->call;
  for (int64_t other = 0; other < call->count; other++)
    if ((launch->kernel->facts[other] & IS_WRITTEN) &&
        (points_into(call->pointers[other], bytes_of(call, index)) ||
         call->bases[other] == call->bases[index]))
      return true;
  return false;
}

static inline void assign_roles(const Launch *launch, bool reports) {
  const Arguments *call = &launch->call;
  memset(launch->roles, 0, call->count);
  for (int64_t index = 0; index < call->count; index++) {
    if (launch->roles[index] || !(launch->kernel->facts[index] & MAY_STAY) || !call->sizes[index])
      continue;
    const char *failed = obstacle(launch, index);
    if (failed && reports)
      trace(launch->kernel, "array not kept; failed check: ", failed);
    if (failed)
      continue;
    int copies = (int)(call->types[index] & (TO | FROM));
    launch->roles[index] = STAYS | copies | (is_written(launch, index) ? CHANGES : 0);
    for (int64_t later = index + 1; later < call->count; later++)
      if (repeats(launch, index, later))
        launch->roles[later] = REPEATS;
  }
}

static inline uint64_t sections_of(const Launch *launch, int64_t index) {
  uint64_t sections = 0;
  for (int64_t other = index; other < launch->call.count; other++)
    if (other == index || repeats(launch, index, other))
      sections |= UINT64_C(1) << (launch->kernel->facts[other] >> SECTION_SHIFT);
  return sections;
}

static inline bool meets_launch(const Arguments *call, Bytes bytes) {
  for (int64_t index = 0; index < call->count; index++)
    if (overlap(bytes, bytes_of(call, index)) || overlap(bytes, attached_by(call, index)))
      return true;
  return false;
}

#endif
