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

/// The same in a buffer of our own, if the device's allocations have it.
enum { BUFFER_ALIGNMENT = 256 };

/// It ends where the next one begins.
typedef struct {
  uintptr_t begin;
  Holder holder;
} Piece;

struct Resident {
  Resident *next;
  /// The host's bytes that are mapped.
  Bytes bytes;
  /// The pointer that they were first mapped through.
  uintptr_t base;
  int device;
  void *location;
  void *name;
  /// The sections that have mapped it.
  uint64_t sections;
  /// The last launch to map it, and how often that one has since run without it.
  Kernel *user;
  int idle_runs;
  /// Whether no launch has used it yet.
  bool is_new;
  /// Null, or device memory of our own that stands for `room`. The mapping can grow within that.
  void *buffer;
  Bytes room;
  int piece_count;
  Piece pieces[MOST_PIECES];
};

static inline void *pointer_to(uintptr_t address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static inline uintptr_t length(Bytes bytes) { return bytes.end - bytes.begin; }

static inline Bytes common(Bytes a, Bytes b) {
  return (Bytes){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

static inline Bytes hull(Bytes a, Bytes b) {
  return (Bytes){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

static inline bool overlap(Bytes a, Bytes b) { return common(a, b).begin < common(a, b).end; }

static inline bool contains(Bytes outer, Bytes inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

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
  return resident->buffer || (section.begin - resident->bytes.begin) % alignment == 0;
}

static inline bool associate(Resident *resident) {
  Bytes bytes = resident->bytes;
  return omp_target_associate_ptr(pointer_to(bytes.begin), resident->buffer, length(bytes),
                                  bytes.begin - resident->room.begin, resident->device) == 0;
}

/// Maps it into a buffer that has an eighth more on either side. A mapping that the runtime has
/// allocated could grow only through two more copies.
static inline bool map_with_room(Resident *resident) {
  Bytes bytes = resident->bytes;
  uintptr_t margin = length(bytes) / 8;
  if (margin > bytes.begin)
    return false;
  resident->room =
      (Bytes){(bytes.begin - margin) & -(uintptr_t)BUFFER_ALIGNMENT, bytes.end + margin};
  resident->buffer = omp_target_alloc(length(resident->room), resident->device);
  if (resident->buffer && !associate(resident)) {
    omp_target_free(resident->buffer, resident->device);
    resident->buffer = NULL;
  }
  return resident->buffer;
}

/// Extends the mapping to `wider`, which is within its room and meets no other mapping.
static inline void grow(Resident *resident, Bytes wider) {
  limit_pieces(resident);
  Bytes old = resident->bytes;
  omp_target_disassociate_ptr(pointer_to(old.begin), resident->device);
  resident->bytes = wider;
  associate(resident);
  resident->pieces[0].begin = wider.begin;
  hand_over(resident, (Bytes){wider.begin, old.begin}, ~0U, ON_HOST);
  hand_over(resident, (Bytes){old.end, wider.end}, ~0U, ON_HOST);
}

/// Downloads what only the device has, and frees the record.
static inline void unmap(Resident *resident) {
  // One call does both, as at the end of a launch: another thread may have a reference too.
  bool is_owed = !resident->buffer && is_wholly(resident, ON_DEVICE);
  if (!is_owed)
    copy_from(ON_DEVICE, resident, resident->bytes);
  if (resident->buffer) {
    omp_target_disassociate_ptr(pointer_to(resident->bytes.begin), resident->device);
    omp_target_free(resident->buffer, resident->device);
  } else {
    call_runtime(__tgt_target_data_end_mapper, resident, resident->bytes,
                 IMPLICIT | (is_owed ? FROM : 0));
  }
  free(resident);
}

static inline Resident *first_at(const Residence *residence, Bytes bytes) {
  Resident *resident = residence->first;
  while (resident && !overlap(resident->bytes, bytes))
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

static inline void evict_all_at(Residence *residence, Bytes bytes) {
  for (Resident *resident; (resident = first_at(residence, bytes));)
    evict(residence, resident);
}

#endif
