// Run-time checks on tables of row pointers. The loop optimizer links them into a module on demand.

#include "scratch.h"
#include "system_call.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The pointers at `table + first`, `table + first + step` and so on, up to `table + last`.
struct entries {
  const char *table;
  int64_t first, last, step;
};

// The bytes `low..high` of each row. With a step of zero, the table itself is the only row.
struct part {
  struct entries entries;
  int64_t low, high, is_written;
};

struct range {
  uintptr_t low, high;
  bool is_written;
};

static uintptr_t entry(const struct entries *entries, int64_t offset) {
  uintptr_t pointer = 0;
  __builtin_memcpy(&pointer, entries->table + offset, sizeof pointer);
  return pointer;
}

static size_t count_rows(const struct part *part) {
  const struct entries *entries = &part->entries;
  if (part->low > part->high || entries->first > entries->last)
    return 0;
  return entries->step ? (size_t)((entries->last - entries->first) / entries->step) + 1 : 1;
}

static size_t ascending_run(const struct range *ranges, size_t start, size_t count) {
  size_t end = start + (start < count);
  while (end < count && ranges[end - 1].low <= ranges[end].low)
    end++;
  return end;
}

// A merge sort of natural runs, since rows mostly lie in the order of their allocation. Returns
// whichever of the two buffers has the result.
static struct range *sort(struct range *ranges, struct range *spare, size_t count) {
  while (ascending_run(ranges, 0, count) < count) {
    for (size_t start = 0; start < count;) {
      size_t middle = ascending_run(ranges, start, count);
      size_t end = ascending_run(ranges, middle, count);
      for (size_t left = start, right = middle; start < end; start++) {
        bool takes_left = right == end || (left < middle && ranges[left].low <= ranges[right].low);
        spare[start] = ranges[takes_left ? left++ : right++];
      }
    }
    struct range *sorted = spare;
    spare = ranges;
    ranges = sorted;
  }
  return ranges;
}

static bool are_apart(const struct range *sorted, size_t count) {
  uintptr_t after_any = 0;
  uintptr_t after_written = 0;
  for (const struct range *range = sorted; range < sorted + count; range++) {
    if (range->low < (range->is_written ? after_any : after_written))
      return false;
    if (range->high >= after_any)
      after_any = range->high + 1;
    if (range->is_written)
      after_written = range->high + 1;
  }
  return true;
}

static struct range row_of(const struct part *part, size_t row) {
  const struct entries *entries = &part->entries;
  uintptr_t start = entries->step ? entry(entries, entries->first + ((int64_t)row * entries->step))
                                  : (uintptr_t)entries->table;
  return (struct range){start + part->low, start + part->high, part->is_written != 0};
}

static bool meet(struct range a, struct range b) { return a.low <= b.high && b.low <= a.high; }

// A call that works in place fails here, before it has looked at all rows.
static bool start_apart(const struct part *parts, const struct part *end) {
  for (const struct part *part = parts; part < end; part++)
    for (const struct part *other = parts; part->is_written && other < end; other++)
      if (other != part && count_rows(part) && count_rows(other) &&
          meet(row_of(part, 0), row_of(other, 0)))
        return false;
  return true;
}

struct collection {
  struct range *next, written;
  // How many more rows may lie before their predecessors.
  uint64_t descents;
};

// Leaves out the rows that are far from all written ones. Fails if sorting would take too long.
static bool collect(const struct part *part, struct collection *all) {
  struct collection own = *all;
  uintptr_t last = 0;
  size_t count = count_rows(part);
  // Each large row is mapped below the one before it.
  bool descends = count > 1 && row_of(part, (count / 2) - 1).low > row_of(part, count / 2).low;
  for (size_t row = 0; row < count; row++) {
    struct range range = row_of(part, descends ? count - 1 - row : row);
    if (range.low > range.high)
      return false;
    if (part->is_written) {
      own.written.low = range.low < own.written.low ? range.low : own.written.low;
      own.written.high = range.high > own.written.high ? range.high : own.written.high;
    } else if (!meet(range, own.written)) {
      continue;
    }
    if (range.low < last && own.descents-- == 0)
      return false;
    last = range.low;
    *own.next++ = range;
  }
  *all = own;
  return true;
}

// Whether no written row shares a byte with another row. False too if there is no room to tell, or
// if that would take longer than the new version can save on so much work. Zero is no limit.
bool ferrite_rows_apart(const struct part *parts, int64_t part_count, uint64_t work) {
  // The instances that pay for one row in one pass of the sort, and the passes that any count
  // needs.
  enum { WORK_FOR_A_PASS = 48, ALL_PASSES = 32 };
  const struct part *end = parts + part_count;
  size_t count = 0;
  for (const struct part *part = parts; part < end; part++)
    count += count_rows(part);
  if (count == 0 || count > SCRATCH_LIMIT / (2 * sizeof(struct range)) || !start_apart(parts, end))
    return count == 0;
  struct range *ranges = ferrite_claim(2 * count * sizeof *ranges);
  if (!ranges)
    return false;

  uint64_t passes = work / (WORK_FOR_A_PASS * count);
  struct collection all = {ranges, {UINTPTR_MAX, 0, true}, UINT64_MAX};
  if (work && passes < ALL_PASSES)
    all.descents = (uint64_t)2 << passes;
  bool is_apart = true;
  for (int is_written = 1; is_written >= 0; is_written--)
    for (const struct part *part = parts; is_apart && part < end; part++)
      is_apart = part->is_written != is_written || collect(part, &all);
  size_t kept = all.next - ranges;
  is_apart = is_apart && are_apart(sort(ranges, ranges + count, kept), kept);
  ferrite_yield(ranges);
  return is_apart;
}

// The kernel reads a new signal mask before it refuses an unknown operation on it. `known` is the
// last page that was found readable.
static bool is_readable(const char *word, uintptr_t *known) {
  enum { PAGE = 4096, INVALID = -22 };
  uintptr_t first = (uintptr_t)word / PAGE, last = ((uintptr_t)word + 7) / PAGE;
  if (first == *known && last == *known)
    return true;
  *known = last;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return first && system_call(SIGNAL_MASK, (void *)-1, (uintptr_t)word, 0, 8) == INVALID;
}

// Whether each entry lies `distance` bytes before the pointer that is stored `gap` bytes after it.
// Without a gap, whether each entry is that number. `is_doubtful` says that the original may end
// before it has read all entries.
bool ferrite_rows_alike(const struct entries *entries, int64_t gap, int64_t distance,
                        int64_t is_doubtful) {
  uintptr_t page = UINTPTR_MAX;
  for (int64_t offset = entries->first; offset <= entries->last; offset += entries->step) {
    const char *word = entries->table + offset;
    if (is_doubtful && !(is_readable(word, &page) && is_readable(word + gap, &page)))
      return false;
    if (entry(entries, offset + gap) - (gap ? entry(entries, offset) : 0) != (uintptr_t)distance)
      return false;
  }
  return true;
}
