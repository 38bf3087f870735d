// What the programs of fuzz/nests need: operators for subscripts, and memory for each call.
#ifndef FERRITE_FUZZ_NESTS_H
#define FERRITE_FUZZ_NESTS_H

#include "check.h"
#include <signal.h>
#include <string.h>

// Cheap to compile, and out of Ferrite's reach.
#define DRIVER __attribute__((noinline, optnone))
#define HELPER static DRIVER __attribute__((unused))
// Fast enough for large arrays, and out of its reach too.
#define BULK static __attribute__((noinline, minsize))

// intervals.py knows the ranges of these. Each nest defines Index.
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BYTE(value) ((Index)(unsigned char)(value))
#define BELOW(end, key) ((Index)((unsigned)(key) % (unsigned)MAX(end, 1)))

double sqrt(double), fabs(double), fmin(double, double), floor(double);
float sqrtf(float), fabsf(float), fminf(float, float), floorf(float);

#define PURE static __attribute__((const, noinline, unused))
PURE double smooth(double value) { return value / (1 + value * value); }
PURE unsigned long scramble(unsigned long value) { return value * 2654435761u >> 7; }

// Where a nest leaves the last value of a counter.
long last_counter;

// In main.c.
void clear_flags(void), print_flags(void);

// The numbers in memory. All but the first make some exception rare, so that a false one shows.
enum numbers { WITH_ZEROS, WITHOUT_ZEROS, WHOLE, WITH_EXTREMES };
static enum numbers numbers;

// What memory holds. A complex number counts as two parts.
enum content { INTEGERS, FLOATS, DOUBLES };

// Where an array lies in one call. Arrays that name the same block overlap.
struct place {
  int block;
  // The block's length, and the position in it of the array's element 0.
  long elements, origin;
  enum fence side;
};

static struct block {
  void *start;
  size_t bytes;
  enum content content;
} blocks[16];

BULK void fill_block(struct block block) {
  static uint64_t state = 1;
  size_t step = block.content == DOUBLES ? 8 : block.content == FLOATS ? 4 : 1;
  for (char *at = block.start, *end = at + block.bytes; at < end; at += step) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    // Zeros of both signs are rare otherwise.
    double value = (int64_t)state * (state >> 32 & 31 || numbers == WITHOUT_ZEROS ? 0x1p-63 : 0.0);
    if (numbers == WHOLE) value = (int)(state >> 62) + 1;
    if (numbers == WITH_EXTREMES)
      value = state >> 32 & 511 ? 1 + value / 2 : state >> 63 ? __builtin_inf() : 0x1p100;
    if (step == 8) *(double *)at = value;
    else if (step == 4) *(float *)at = value;
    else *at = state >> 56;
  }
}

// Fills memory, and has it printed after the call.
HELPER void *watch(int block, void *start, size_t bytes, enum content content) {
  fill_block(blocks[block] = (struct block){start, bytes, content});
  return start;
}

HELPER void *new_array(const struct place *place, size_t size, enum content content) {
  size_t bytes = place->elements * size;
  if (!blocks[place->block].start)
    watch(place->block, allocate_fenced(bytes, place->side), bytes, content);
  return (char *)blocks[place->block].start + place->origin * size;
}

// Another array of that shape, in the last block.
HELPER void *new_twin(const struct place *place, size_t size, enum content content) {
  struct place twin = *place;
  twin.block = sizeof blocks / sizeof *blocks - 1;
  return new_array(&twin, size, content);
}

enum row_order { ROWS_IN_ORDER, ROWS_REVERSED, ROWS_REPEATED };

HELPER void *new_table(void *array, long rows, size_t row_bytes, enum row_order order) {
  char **table = allocate_fenced(rows * sizeof *table, FENCE_AFTER);
  for (long i = 0; i < rows; i++)
    table[i] = (char *)array + (order == ROWS_REVERSED ? rows - 1 - i : i) * row_bytes;
  if (order == ROWS_REPEATED && rows > 0) table[rows - 1] = table[rows / 3];
  return table;
}

// All NaNs hash alike: their sign and payload depend on the order of a commutative operation.
BULK void show_block(struct block block) {
  size_t step = block.content == DOUBLES ? 8 : block.content == FLOATS ? 4 : 1;
  uint64_t hash = 0;
  for (char *at = block.start, *end = at + block.bytes; at < end; at += step) {
    uint64_t bits = step == 8 ? *(uint64_t *)at : step == 4 ? *(uint32_t *)at : *(uint8_t *)at;
    if (step == 8 ? bits << 1 > 0x7ffull << 53 : (uint32_t)bits << 1 > 0xffu << 24) bits = -1;
    hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15u + 1;
  }
  printf("%016llx ", (unsigned long long)hash);
}

// Prints what the call has left, and forgets its blocks.
HELPER void end_call(void) {
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
    if (blocks[i].start) show_block(blocks[i]);
  memset(blocks, 0, sizeof blocks);
  printf("%ld\n", last_counter);
  fflush(stdout);
}

// A failed assertion must leave the same partial results.
HELPER void on_abort(int number) {
  printf("aborted: ");
  end_call();
  _exit(0);
}

#undef BULK
#undef PURE
#undef HELPER

#endif
