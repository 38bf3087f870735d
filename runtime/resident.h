// One array that stays on a device: its mapping, and which side has the value of each byte.

#ifndef FERRITE_RESIDENT_H
#define FERRITE_RESIDENT_H

#include "residency.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/// Who has the value that the original program would have on the host.
typedef enum { ON_HOST, ON_BOTH, ON_DEVICE } Holder;

/// Past this many pieces an array goes back to the host in one, so small copies cannot pile up.
enum { MOST_PIECES = 32 };

/// The alignment that a section has on a device if it has it on the host.
enum { ALIGNMENT = 16 };

static const Bytes EVERYWHERE = {0, UINTPTR_MAX};

/// A copy by itself takes longer than one within a launch, by as long as to copy so many bytes.
enum { UPDATE_COST = 16 << 10 };

/// It ends where the next one begins.
typedef struct {
  uintptr_t begin;
  Holder holder;
} Piece;

struct Resident {
  Resident *next;
  /// The host's bytes that kernels have mapped.
  Bytes bytes;
  /// Those that the runtime's table has. Any more than `bytes` are margins, for it to grow into.
  /// They may belong to other data, and are never copied.
  Bytes room;
  /// The pointer that they were first mapped through.
  uintptr_t base;
  int device;
  void *location;
  void *name;
  /// The sections that have mapped it.
  uint64_t sections;
  /// The last launch to map it, and how often that one has since run without it.
  Construct *user;
  int idle_runs;
  /// The parts of it that the host has fetched since.
  uintptr_t fetches;
  /// Whether no launch has used it yet.
  bool is_new;
  /// Whether the program has it mapped too, by a directive. The device's copy is then the
  /// program's, and `ON_HOST` says that the two may differ.
  bool is_held;
  /// Whether the host's value is of no use until that region ends.
  bool is_sealed;
  /// The launch that made the mapping.
  Construct *maker;
  int piece_count;
  Piece pieces[MOST_PIECES];
};

/// Inlined into the program at a link step, this would look like a transfer of the program's own.
__attribute__((noinline)) static void call_runtime(Entry *entry, Resident *resident, Bytes bytes,
                                                   int64_t type) {
  void *pointer = pointer_to(bytes.begin);
  int64_t size = (int64_t)length(bytes);
  entry(resident->location, resident->device, 1, &pointer, &pointer, &size, &type,
        resident->name ? &resident->name : NULL, NULL);
}

static inline Bytes piece(const Resident *resident, int index) {
  bool is_last = index + 1 == resident->piece_count;
  return (Bytes){resident->pieces[index].begin,
                 is_last ? resident->bytes.end : resident->pieces[index + 1].begin};
}

static inline bool is_wholly(const Resident *resident, Holder holder) {
  return resident->piece_count == 1 && resident->pieces[0].holder == holder;
}

static inline void set_wholly(Resident *resident, Holder holder) {
  resident->piece_count = 1;
  resident->pieces[0] = (Piece){resident->bytes.begin, holder};
}

static inline uintptr_t bytes_with(Holder holder, const Resident *resident, Bytes bytes) {
  uintptr_t count = 0;
  for (int index = 0; index < resident->piece_count; index++)
    if (resident->pieces[index].holder == holder && overlap(piece(resident, index), bytes))
      count += length(common(piece(resident, index), bytes));
  return count;
}

/// Copies those of the bytes that only one side has. Returns whether there were any.
static inline bool copy_from(Holder holder, Resident *resident, Bytes bytes) {
  bool has_copied = false;
  for (int index = 0; index < resident->piece_count; index++)
    if (resident->pieces[index].holder == holder && overlap(piece(resident, index), bytes)) {
      call_runtime(__tgt_target_data_update_mapper, resident, common(piece(resident, index), bytes),
                   holder == ON_HOST ? TO : FROM);
      resident->user->debt += UPDATE_COST;
      has_copied = true;
    }
  return has_copied;
}

/// Comes before a change, which may add two pieces.
static inline void limit_pieces(Resident *resident) {
  if (resident->piece_count + 2 > MOST_PIECES) {
    copy_from(ON_DEVICE, resident, resident->bytes);
    set_wholly(resident, ON_HOST);
  }
}

/// Gives `now` those of the bytes whose holder is in the mask `was`.
static inline void hand_over(Resident *resident, Bytes bytes, unsigned was, Holder now) {
  Piece pieces[MOST_PIECES];
  int count = 0;
  for (int index = 0; index < resident->piece_count; index++) {
    Bytes whole = piece(resident, index), inside = common(whole, bytes);
    Holder holder = resident->pieces[index].holder;
    if (!overlap(whole, bytes) || !(was & (1U << holder)))
      inside = (Bytes){whole.end, whole.end};
    uintptr_t cuts[] = {whole.begin, inside.begin, inside.end, whole.end};
    for (int part = 0; part < 3; part++) {
      Piece next = {cuts[part], part == 1 ? now : holder};
      if (cuts[part] < cuts[part + 1] && (count == 0 || pieces[count - 1].holder != next.holder))
        pieces[count++] = next;
    }
  }
  memcpy(resident->pieces, pieces, count * sizeof(Piece));
  resident->piece_count = count;
}

/// Notes that one side has written the bytes.
static inline void note_write(Holder writer, Resident *resident, Bytes bytes) {
  limit_pieces(resident);
  hand_over(resident, bytes, ~0U, writer);
}

/// Gives the other side those of the bytes that only `holder` has.
static inline void share_from(Holder holder, Resident *resident, Bytes bytes) {
  limit_pieces(resident);
  if (copy_from(holder, resident, bytes))
    hand_over(resident, bytes, 1U << holder, ON_BOTH);
}

/// Whether a section of it is as aligned on the device as its type may need.
static inline bool keeps_alignment(const Resident *resident, Bytes section) {
  uintptr_t bits = section.begin | ALIGNMENT, alignment = bits & -bits;
  return (section.begin - resident->room.begin) % alignment == 0;
}

/// Maps it with margins, unless they meet a mapping of the program's. A mapping could otherwise
/// grow only through two more copies.
static inline bool map_with_room(Resident *resident, Bytes room) {
  const void *first = pointer_to(room.begin);
  if (omp_target_is_present(first, resident->device))
    return false;
  // An implicit map that meets another mapping only takes a reference to that.
  call_runtime(__tgt_target_data_begin_mapper, resident, room, IMPLICIT);
  if (!omp_target_is_present(first, resident->device)) {
    call_runtime(__tgt_target_data_end_mapper, resident, room, IMPLICIT);
    return false;
  }
  resident->room = room;
  return true;
}

/// Extends it to `wider`, which is within its room.
static inline void grow(Resident *resident, Bytes wider) {
  limit_pieces(resident);
  Bytes old = resident->bytes;
  resident->bytes = wider;
  resident->pieces[0].begin = wider.begin;
  hand_over(resident, (Bytes){wider.begin, old.begin}, ~0U, ON_HOST);
  hand_over(resident, (Bytes){old.end, wider.end}, ~0U, ON_HOST);
}

/// Downloads what only the device has, and frees the record.
static inline void unmap(Resident *resident) {
  copy_from(ON_DEVICE, resident, resident->bytes);
  call_runtime(__tgt_target_data_end_mapper, resident, resident->room, IMPLICIT);
  free(resident);
}

/// An array that the runtime would find at some bytes, if only by a margin.
static inline Resident *first_at(const Residence *residence, Bytes bytes) {
  Resident *resident = residence->first;
  while (resident && !overlap(resident->room, bytes))
    resident = resident->next;
  return resident;
}

static inline void evict(Residence *residence, Resident *resident) {
  Resident **link = &residence->first;
  while (*link != resident)
    link = &(*link)->next;
  *link = resident->next;
  unmap(resident);
}

/// Evicts the arrays at some bytes, but for `spared`.
static inline void evict_all_at(Residence *residence, Bytes bytes, const Resident *spared) {
  for (Resident *resident = residence->first, *next; resident; resident = next) {
    next = resident->next;
    if (resident == spared || !overlap(resident->room, bytes))
      continue;
    if (!overlap(resident->bytes, bytes))
      resident->maker->is_crowded = true;
    evict(residence, resident);
  }
}

#endif
