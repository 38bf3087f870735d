// Run-time checks on tables of row pointers. The loop optimizer links them into a module on demand.

#include "scratch.h"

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
    if (range->low > range->high || range->low < (range->is_written ? after_any : after_written))
      return false;
    if (range->high >= after_any)
      after_any = range->high + 1;
    if (range->is_written)
      after_written = range->high + 1;
  }
  return true;
}

// Whether no written row shares a byte with another row. False too if there is no room to tell.
bool ferrite_rows_apart(const struct part *parts, int64_t part_count) {
  size_t count = 0;
  for (const struct part *part = parts; part < parts + part_count; part++)
    count += count_rows(part);
  if (count == 0 || count > SCRATCH_LIMIT / (2 * sizeof(struct range)))
    return count == 0;

  struct range *ranges = ferrite_claim(2 * count * sizeof *ranges);
  bool is_apart = false;
  if (ranges) {
    struct range *next = ranges;
    for (const struct part *part = parts; part < parts + part_count; part++) {
      const struct entries *entries = &part->entries;
      for (size_t row = 0; row < count_rows(part); row++) {
        uintptr_t start = entries->step
                              ? entry(entries, entries->first + ((int64_t)row * entries->step))
                              : (uintptr_t)entries->table;
        *next++ = (struct range){start + part->low, start + part->high, part->is_written != 0};
      }
    }
    is_apart = are_apart(sort(ranges, ranges + count, count), count);
    ferrite_yield(ranges);
  }
  return is_apart;
}

// Whether each entry lies `distance` bytes before the pointer that is stored `gap` bytes after it.
bool ferrite_rows_alike(const struct entries *entries, int64_t gap, int64_t distance) {
  for (int64_t offset = entries->first; offset <= entries->last; offset += entries->step)
    if (entry(entries, offset + gap) - entry(entries, offset) != (uintptr_t)distance)
      return false;
  return true;
}
