// Gives the sections of a launch, or of a data region, their arrays on the device.

#ifndef FERRITE_PLACEMENT_H
#define FERRITE_PLACEMENT_H

#include "pauses.h"

/// The patience with an array that no launch maps doubles whenever one comes back soon after it
/// went.
enum { LEAST_PATIENCE = 2, MOST_PATIENCE = 32, LONGEST_ABSENCE = 64 };

/// A guard takes about as long as to copy half as many bytes. Some are always allowed.
enum { BYTES_FOR_A_GUARD = 1024, FREE_GUARDS = 256 };

/// Resolves the default device, and returns whether there is such a device.
static inline bool find_device(Arguments *call) {
  if (call->device == -1)
    call->device = omp_get_default_device();
  return call->device >= 0 && call->device < count_devices();
}

static inline void evict_idle(const Launch *launch) {
  Residence *residence = launch->residence;
  bool is_back = meets_launch(&launch->call, bytes_at(pointer_to(residence->dismissed), 1));
  if (residence->dismissed && is_back && residence->patience < MOST_PATIENCE)
    residence->patience *= 2;
  if (is_back || ++residence->dismissed_for > LONGEST_ABSENCE)
    residence->dismissed = 0;
  for (Resident *resident = residence->first, *next; resident; resident = next) {
    next = resident->next;
    if (resident->user != launch->construct || resident->is_held ||
        meets_launch(&launch->call, resident->bytes) || ++resident->idle_runs < residence->patience)
      continue;
    if (!residence->dismissed) {
      residence->dismissed = resident->bytes.begin;
      residence->dismissed_for = 0;
    }
    evict(residence, resident);
  }
}

/// The host may go on to make millions of guarded accesses, which must not cost more than a copy.
static inline void allow_guards(Residence *residence) {
  residence->guards_left = FREE_GUARDS;
  for (const Resident *resident = residence->first; resident; resident = resident->next)
    residence->guards_left += (int64_t)(length(resident->bytes) / BYTES_FOR_A_GUARD);
}

/// The array that has all of a section, and can serve for it.
static inline Resident *home_of(const Launch *launch, Bytes section) {
  Resident *resident = first_at(launch->residence, section);
  bool serves = resident && resident->device == launch->call.device &&
                contains(resident->bytes, section) && keeps_alignment(resident, section);
  // The program may find out where a mapping of its own ends.
  if (serves && launch->is_region)
    serves = contains(section, resident->room);
  return serves ? resident : NULL;
}

/// At most what the launch has yet to allocate. `used` gets what it has of the arrays that stay.
static inline uintptr_t bytes_to_allocate(const Launch *launch, uintptr_t *used) {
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
static inline bool device_has_room(uintptr_t bytes, int64_t device) {
  void *trial = omp_target_alloc(bytes, (int)device);
  if (trial)
    omp_target_free(trial, (int)device);
  return trial;
}

/// Whether the launch fits beside what is kept for others, and beside the margins of its own
/// arrays.
static inline bool fits(const Launch *launch) {
  uintptr_t used = 0, kept = 0, needed = bytes_to_allocate(launch, &used);
  for (Resident *resident = launch->residence->first; resident; resident = resident->next)
    kept += length(resident->room);
  bool has_margins = false;
  for (int64_t index = 0; index < launch->call.count; index++) {
    Bytes section = bytes_of(&launch->call, index);
    if ((launch->roles[index] & STAYS) && !home_of(launch, section))
      has_margins |=
          (launch->construct->facts[index] & MAY_GROW) || first_at(launch->residence, section);
  }
  if (needed == 0 || (kept == used && !has_margins))
    return true;
  return device_has_room(needed + (has_margins ? needed / 4 : 0), launch->call.device);
}

/// A record of some bytes, for a section that is in them. Nothing is mapped yet.
static inline Resident *new_resident(const Launch *launch, int64_t index, Bytes bytes) {
  const Arguments *call = &launch->call;
  bool is_pointee = call->types[index] & PTR_AND_OBJ;
  Resident *resident = malloc(sizeof(Resident));
  if (resident) {
    *resident = (Resident){.bytes = bytes,
                           .room = bytes,
                           .base = (uintptr_t)(is_pointee ? call->pointers : call->bases)[index],
                           .device = (int)call->device,
                           .location = call->location,
                           .name = call->names ? call->names[index] : NULL,
                           .sections = sections_of(launch, index),
                           .user = launch->construct,
                           .is_new = true,
                           .maker = launch->construct};
    set_wholly(resident, ON_HOST);
  }
  return resident;
}

/// Takes an array that has just been mapped. It has no copy of its own if the device shares the
/// host's memory, nor if an implicit map has met a part that the program had mapped. Then it is
/// given up.
static inline void adopt(Residence *residence, Resident *resident) {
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
static inline Bytes clear_place(const Launch *launch, int64_t index) {
  Residence *residence = launch->residence;
  Bytes section = bytes_of(&launch->call, index), wider = section;
  Resident *near = residence->first;
  while (near && !overlap(near->bytes, section))
    near = near->next;
  if (near && near->device == launch->call.device && !(launch->call.types[index] & IMPLICIT) &&
      !launch->is_region) {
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
static inline Bytes avoiding(Bytes room, Bytes bytes, Bytes other) {
  if (overlap(room, other) && other.end <= bytes.begin)
    room.begin = bytes.begin;
  if (overlap(room, other) && other.begin >= bytes.end)
    room.end = other.begin;
  return room;
}

/// Guesses how far an array may grow. A section that starts a little past its pointer is taken to
/// be an interior, with as much beyond it. Any other gets an eighth more at its end.
static inline Bytes room_for(const Launch *launch, const Resident *resident) {
  Residence *residence = launch->residence;
  Bytes bytes = resident->bytes;
  uintptr_t border = bytes.begin - resident->base, most = length(bytes) / 8;
  Bytes room = border > 0 && border <= most ? (Bytes){resident->base, bytes.end + border}
                                            : (Bytes){bytes.begin, bytes.end + most};
  // The margins may be another's memory, so no one may be there to find them present.
  if (observer(&residence->known, launch->construct, bytes))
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
static inline void settle(const Launch *launch, int64_t index) {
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
  bool wants_room = (launch->construct->facts[index] & MAY_GROW) && !(type & IMPLICIT) &&
                    (type & FROM) && (launch->roles[index] & CHANGES) &&
                    !launch->construct->is_crowded && !launch->is_region;
  Bytes room = wants_room ? room_for(launch, resident) : bytes;
  if (length(room) == length(bytes) || !map_with_room(resident, room)) {
    bool uploads = (type & TO) && length(bytes) == length(section) &&
                   length(unneeded_part(launch, index)) == 0;
    call_runtime(__tgt_target_data_begin_mapper, resident, bytes,
                 (type & IMPLICIT) | (uploads ? TO : 0));
    set_wholly(resident, uploads ? ON_BOTH : ON_HOST);
  }
  if (length(bytes) < LARGE_BYTES)
    launch->construct->debt += KEEPING_COST;
  adopt(launch->residence, resident);
}

static inline void leave_to_launch(const Launch *launch, int64_t index) {
  Residence *residence = launch->residence;
  launch->roles[index] = 0;
  evict_all_at(residence, bytes_of(&launch->call, index),
               launch->is_region ? NULL : holder_of(residence, &launch->call, index));
}

static inline bool saves_copy(const Resident *home, Bytes section, int role) {
  return !home->is_new &&
         (((role & TO) && bytes_with(ON_HOST, home, section) < length(section) / 2) ||
          ((role & FROM) && bytes_with(ON_DEVICE, home, section) > 0));
}

/// Makes the device's copy of a section what the launch would have made it.
static inline void fill(const Launch *launch, int64_t index, Resident *home) {
  Bytes section = bytes_of(&launch->call, index);
  if (saves_copy(home, section, launch->roles[index])) {
    if (home->user != launch->construct)
      note_gain(home->user, section);
    note_gain(launch->construct, section);
    Construct *asker = launch->residence->known.asker;
    if (asker && asker != home->user && asker != launch->construct)
      repay(asker, cost_of_copy(section));
  }
  home->sections |= sections_of(launch, index);
  home->user = launch->construct;
  home->idle_runs = 0;
  home->fetches = 0;
  home->is_new = false;
  // The host is not to see what the kernel writes here, so it takes its values first.
  if ((launch->roles[index] & (CHANGES | FROM)) == CHANGES)
    share_from(ON_DEVICE, home, section);
  if ((launch->roles[index] & (CHANGES | FROM)) == FROM && !launch->is_region)
    note_gain(launch->construct, section);
  if (launch->roles[index] & TO) {
    Bytes unneeded = unneeded_part(launch, index);
    share_from(ON_HOST, home, (Bytes){section.begin, unneeded.begin});
    share_from(ON_HOST, home, (Bytes){unneeded.end, section.end});
    if (length(unneeded) > 0)
      note_gain(launch->construct, unneeded);
  }
}

/// Returns the check that failed for the whole launch, or null.
static const char *prepare(Launch *launch, bool is_paused) {
  Arguments *call = &launch->call;
  if (!launch->residence->first) {
    launch->residence->known = (Surroundings){.device = -1};
    launch->residence->patience = LEAST_PATIENCE;
    launch->residence->dismissed = launch->residence->dismissed_for = 0;
  }
  if (!find_device(call))
    return "device";
  if (launch->residence->known.device != call->device)
    load_images(call->location, call->device);
  launch->residence->known.device = call->device;
  for (int64_t index = 0; index < call->count; index++)
    evict_all_at(launch->residence, attached_by(call, index), NULL);
  if (!launch->is_region && !is_confined(launch, true))
    return "pointer";
  if (is_paused)
    memset(launch->roles, 0, call->count);
  else
    assign_roles(launch, true);
  for (int64_t index = 0; index < call->count; index++)
    if (!launch->roles[index] && !(launch->construct->facts[index] & IS_NUMBER))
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
  allow_guards(launch->residence);
  return NULL;
}

#endif
