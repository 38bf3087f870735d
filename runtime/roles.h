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
  Construct *construct;
  Arguments call;
  uint8_t *roles;
  /// Whether it is the beginning of a data region, and has no kernel.
  bool is_region;
  /// The kernel's iterations, or zero, and a mask of the entries that nothing has written yet.
  uint64_t iterations;
  uint64_t blank;
} Launch;

static inline void trace(const Construct *construct, const char *event, const char *check) {
  if (construct->site.name)
    ferrite_tell(construct->site.name, event, check);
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
  return !(own && !own->is_held && own->device == launch->call.device) &&
         omp_target_is_present(address, (int)launch->call.device);
}

static inline bool is_looked_up(const Arguments *call, int64_t index) {
  int64_t type = call->types[index];
  if (is_mapped(call, index))
    return call->sizes[index] == 0;
  return is_capture(type) || ((type & PRIVATE) && (type & ATTACH));
}

/// Whether it is a section that has turned out to have no elements.
static inline bool is_empty(const Launch *launch, int64_t index) {
  return (launch->construct->facts[index] & HAS_LENGTH) && launch->call.sizes[index] == 0;
}

/// Whether each pointer that the runtime only looks up is within a mapped section. Any other may be
/// found through the base of a mapping, which a kept array lacks. Or it reaches the kernel as it
/// is, and some devices can follow it anywhere, unless it is that of an empty section.
/// `makes_way` says to evict what such a pointer would find.
static inline bool is_confined(const Launch *launch, bool makes_way) {
  const Arguments *call = &launch->call;
  for (int64_t index = 0; index < call->count; index++) {
    const void *pointer = call->pointers[index];
    if (is_mapped(call, index) && call->sizes[index] < 0)
      return false;
    bool is_found = !pointer || !is_looked_up(call, index), is_near_base = false;
    for (int64_t other = 0; other < call->count && !is_found; other++) {
      Bytes section = bytes_of(call, other);
      is_found = is_mapped(call, other) && points_into(pointer, section);
      is_near_base |= other != index && is_mapped(call, other) && length(section) > 0 &&
                      !(call->types[other] & PTR_AND_OBJ) &&
                      points_into(pointer, (Bytes){(uintptr_t)call->bases[other], section.begin});
    }
    if (is_found || is_programs(launch, pointer))
      continue;
    if (!is_empty(launch, index) || is_near_base || shares_with_device(&launch->residence->known))
      return false;
    if (makes_way)
      evict_all_at(launch->residence, bytes_at(pointer, 1), NULL);
  }
  return true;
}

/// The array that the program holds, if an entry only finds its section present there.
static inline Resident *holder_of(const Residence *residence, const Arguments *call,
                                  int64_t index) {
  Bytes section = bytes_of(call, index);
  Resident *own = first_at(residence, section);
  bool serves = own && own->is_held && own->device == call->device && is_mapped(call, index) &&
                contains(own->bytes, section) && !(call->types[index] & ALWAYS);
  return serves ? own : NULL;
}

/// Whether the runtime would do nothing for `later` that it has not done for `first`.
static inline bool repeats(const Launch *launch, int64_t first, int64_t later) {
  const Arguments *call = &launch->call;
  return first < later &&
         (launch->construct->facts[first] & launch->construct->facts[later] & MAY_STAY) &&
         contains(bytes_of(call, first), bytes_of(call, later)) &&
         !(call->types[later] & ~call->types[first] & (TO | FROM));
}

/// An entry of no bytes still counts as a reference to the mapping that it finds.
static inline Bytes looked_up_by(const Arguments *call, int64_t index) {
  Bytes bytes = bytes_of(call, index);
  return length(bytes) > 0 ? bytes : bytes_at(call->pointers[index], 1);
}

/// Whether no other entry finds the same mapping.
static inline bool is_only_entry(const Arguments *call, int64_t index) {
  for (int64_t other = 0; other < call->count; other++)
    if (other != index && is_mapped(call, other) &&
        overlap(looked_up_by(call, other), bytes_of(call, index)))
      return false;
  return true;
}

static inline bool starts_at_base(const Arguments *call, int64_t index) {
  void *base = call->bases[index];
  return call->pointers[index] == (call->types[index] & PTR_AND_OBJ ? *(void **)base : base);
}

/// Returns the check that keeps a section from staying, or null.
static inline const char *obstacle(const Launch *launch, int64_t index) {
  const Arguments *call = &launch->call;
  Bytes section = bytes_of(call, index);
  for (int64_t other = 0; other < call->count; other++) {
    if (launch->construct->facts[other] & IS_NUMBER)
      continue;
    bool meets = overlap(section, bytes_of(call, other)) && !repeats(launch, index, other);
    if ((other != index && meets) || overlap(section, attached_by(call, other)))
      return "overlap";
    // A pointer that is present is attached only to a section that is new.
    if ((call->types[other] & ATTACH) && points_into(call->pointers[other], section) &&
        !(launch->construct->facts[other] & IS_IDLE) && is_programs(launch, call->bases[other]))
      return "attachment";
  }
  bool is_present = is_programs(launch, pointer_to(section.begin)) ||
                    is_programs(launch, pointer_to(section.end - 1));
  if (is_present)
    return "present";
  // The program's kernels may look for the mapping by its base.
  if (launch->is_region &&
      ((call->types[index] & HOLD) || !starts_at_base(call, index) || !is_only_entry(call, index)))
    return "region";
  // An array that stays has passed the other checks.
  const Resident *own = first_at(launch->residence, section);
  if ((launch->construct->facts[index] & IS_PRIVATE) || (own && contains(own->bytes, section)))
    return NULL;
  return observer(&launch->residence->known, launch->construct, section);
}

static inline bool is_written(const Launch *launch, int64_t index) {
  const Arguments *call = &launch->call;
  for (int64_t other = 0; other < call->count; other++)
    if ((launch->construct->facts[other] & IS_WRITTEN) &&
        (points_into(call->pointers[other], bytes_of(call, index)) ||
         call->bases[other] == call->bases[index]))
      return true;
  return false;
}

static inline void assign_roles(const Launch *launch, bool reports) {
  const Arguments *call = &launch->call;
  memset(launch->roles, 0, call->count);
  for (int64_t index = 0; index < call->count; index++) {
    if (launch->roles[index] || !(launch->construct->facts[index] & MAY_STAY) ||
        !call->sizes[index] || holder_of(launch->residence, call, index))
      continue;
    const char *failed = obstacle(launch, index);
    if (failed && reports)
      trace(launch->construct, "array not kept; failed check: ", failed);
    if (failed)
      continue;
    int copies = (int)(call->types[index] & (TO | FROM));
    launch->roles[index] = STAYS | copies | (is_written(launch, index) ? CHANGES : 0);
    for (int64_t later = index + 1; later < call->count; later++)
      if (repeats(launch, index, later))
        launch->roles[later] = REPEATS;
  }
}

static inline uint64_t section_bits(int64_t facts) {
  return UINT64_C(1) << (uint8_t)(facts >> SECTION_SHIFT) | (facts & IS_SHELTERED ? 0 : REACHABLE);
}

static inline uint64_t sections_of(const Launch *launch, int64_t index) {
  uint64_t sections = 0;
  for (int64_t other = index; other < launch->call.count; other++)
    if (other == index || repeats(launch, index, other))
      sections |= section_bits(launch->construct->facts[other]);
  return sections;
}

/// The bytes of a section whose values on the device do not matter when the kernel starts.
static inline Bytes unneeded_part(const Launch *launch, int64_t index) {
  const Arguments *call = &launch->call;
  const Bytes section = bytes_of(call, index), none = {section.end, section.end};
  int64_t facts = launch->construct->facts[index];
  if (!(facts & IS_UNREAD))
    return none;
  for (int64_t other = 0; other < call->count; other++)
    if (other != index && !(call->types[other] & ATTACH) &&
        !(launch->construct->facts[other] & IS_NUMBER) &&
        points_into(call->pointers[other], section))
      return none;
  if (index < 64 && (launch->blank >> index & 1))
    return section;
  uintptr_t first = (uintptr_t)call->bases[index] + (facts >> OFFSET_SHIFT);
  Bytes written = {first, first + (launch->iterations * (uint8_t)(facts >> ELEMENT_SHIFT))};
  return overlap(written, section) ? common(written, section) : none;
}

static inline bool meets_launch(const Arguments *call, Bytes bytes) {
  for (int64_t index = 0; index < call->count; index++)
    if (overlap(bytes, bytes_of(call, index)) || overlap(bytes, attached_by(call, index)))
      return true;
  return false;
}

#endif
