// The program's own data directives, where they meet arrays that stay.
//
// A region that begins on a kept array *holds* it: the directive finds it present, and takes a
// second reference. Its end gives that back, and so copies nothing either. In any other case the
// array leaves first, and the directive does what it did.

#ifndef FERRITE_DIRECTIVES_H
#define FERRITE_DIRECTIVES_H

#include "placement.h"

static inline void make_way(const Launch *directive, int64_t index) {
  const Arguments *call = &directive->call;
  if (!(call->types[index] & (LITERAL | PRIVATE))) {
    evict_all_at(directive->residence, looked_up_by(call, index), NULL);
    evict_all_at(directive->residence, attached_by(call, index), NULL);
  }
}

/// The arrays that a directive does not name may be in the way of its allocations.
static inline void make_room(const Launch *directive) {
  Residence *residence = directive->residence;
  uintptr_t used = 0, needed = residence->first ? bytes_to_allocate(directive, &used) : 0;
  if (needed > 0 && !device_has_room(needed, directive->call.device)) {
    residence->is_off = true;
    evict_all_at(residence, EVERYWHERE, NULL);
  }
}

static inline void begin_region(Launch *directive) {
  Residence *residence = directive->residence;
  Construct *construct = directive->construct;
  const Arguments *call = &directive->call;
  for (int64_t index = 0; index < call->count; index++) {
    const Resident *met = first_at(residence, looked_up_by(call, index));
    if (!construct || (met && (met->is_held || call->sizes[index] == 0)))
      make_way(directive, index);
  }
  memset(directive->roles, 0, call->count);
  if (!construct) {
    make_room(directive);
  } else if (prepare(directive, false)) {
    trace(construct, "no array kept; failed check: ", "memory");
    evict_all_at(residence, EVERYWHERE, NULL);
  } else {
    for (int64_t index = 0; index < call->count; index++)
      if (directive->roles[index] & STAYS) {
        Resident *home = first_at(residence, bytes_of(call, index));
        home->is_held = true;
        home->is_sealed = construct->facts[index] & IS_SEALED;
      }
  }
}

static inline void end_entry(const Launch *directive, int64_t index) {
  const Arguments *call = &directive->call;
  Resident *held = holder_of(directive->residence, call, index);
  int64_t facts = directive->construct ? directive->construct->facts[index] : 0;
  if (!held || !(facts & MAY_STAY) || (call->types[index] & (DELETE | HOLD)) ||
      !is_only_entry(call, index)) {
    make_way(directive, index);
    return;
  }
  held->is_held = held->is_sealed = false;
  held->sections |= section_bits(facts);
  if (call->types[index] & FROM) {
    limit_pieces(held);
    hand_over(held, bytes_of(call, index), 1U << ON_HOST, ON_DEVICE);
  }
}

/// The directive itself makes the copy.
static inline void update_entry(const Launch *directive, int64_t index) {
  const Arguments *call = &directive->call;
  Resident *held = holder_of(directive->residence, call, index);
  if (!held) {
    make_way(directive, index);
    return;
  }
  if (call->types[index] & TO)
    share_from(ON_DEVICE, held, bytes_of(call, index));
  if (call->types[index] & (TO | FROM))
    note_write(ON_BOTH, held, bytes_of(call, index));
}

/// A kernel may also have kept the device's address of such an array, in memory that stays mapped.
static inline bool may_write_held(const Launch *launch, const Resident *held) {
  const Arguments *call = &launch->call;
  for (int64_t index = 0; index < call->count; index++) {
    bool attaches = call->types[index] & (ATTACH | PTR_AND_OBJ);
    if ((launch->construct->facts[index] & IS_WRITTEN) &&
        ((call->types[index] & LITERAL) || points_into(call->pointers[index], held->bytes) ||
         (attaches && is_programs(launch, call->bases[index]))))
      return true;
  }
  return launch->construct->writes_anything;
}

/// The host is not to see what a kernel writes to a held array, so it takes its values first.
static inline void note_held_writes(const Launch *launch) {
  for (Resident *held = launch->residence->first; held; held = held->next)
    if (held->is_held && may_write_held(launch, held)) {
      if (!held->is_sealed)
        copy_from(ON_DEVICE, held, held->bytes);
      set_wholly(held, ON_HOST);
    }
}

#endif
