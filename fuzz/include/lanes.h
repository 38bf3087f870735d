// What the programs of fuzz/lanes need: short names for types, and memory for each call.
#ifndef FERRITE_FUZZ_LANES_H
#define FERRITE_FUZZ_LANES_H

#include "check.h"
#include <errno.h>
#include <string.h>

// Random expressions are full of these. Other warnings stay on, since an internal error is one.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wparentheses-equality"
#pragma clang diagnostic ignored "-Wtautological-compare"

// Cheap to compile, and out of Ferrite's reach.
#define DRIVER __attribute__((noinline, optnone))
#define HELPER static DRIVER __attribute__((unused))

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

f64 sqrt(f64), fabs(f64), floor(f64), log(f64), exp(f64);
f64 fmin(f64, f64), fmax(f64, f64), pow(f64, f64);
f32 sqrtf(f32), fabsf(f32), floorf(f32), logf(f32), expf(f32);
f32 fminf(f32, f32), fmaxf(f32, f32), powf(f32, f32);

// In main.c.
void clear_flags(void), print_flags(void);

// The numbers in memory. POSITIVE makes exceptions rare, so that a false one shows. IN_RUNS often
// has all lanes take the same branch.
enum numbers { WITH_ZEROS, POSITIVE, WHOLE, IN_RUNS, WITH_EXTREMES };

// Where the second array of a pair lies, before it is moved by the call's shift.
enum overlap { APART, SAME_START, AFTER_END, BEFORE_START };

struct call {
  long n, m, q;
  enum numbers numbers;
  enum overlap overlap;
  long shift;
};

// arrays.py describes these.
enum content { DATA, FLAGS, KEYS, BAD_KEYS, PERMUTATION, OFFSETS };

// A layout has a character for each member of an element: f, d, or the size of an integer.
static struct block {
  char *start;
  const char *layout;
  long count;
} blocks[64];
static int block_count;
static const struct call *this_call;
static u64 random_state;

HELPER u64 random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (random_state ^ random_state >> 32) * 0x9e3779b97f4a7c15u;
}

HELPER long random_below(long end) { return (random_bits() >> 33) % end; }

HELPER f64 random_real(void) {
  static const f64 extremes[] = {
      __builtin_inf(), -__builtin_inf(), __builtin_nan(""), 0x1p100, -0x1p100, 0x1p-100, 0.0, -0.0};
  f64 value = (i64)random_bits() * 0x1p-61;
  switch (this_call->numbers) {
  case POSITIVE: return 0.25 + __builtin_fabs(value) / 2;
  case WHOLE: return (int)value;
  case WITH_EXTREMES: return random_below(12) ? value : extremes[random_below(8)];
  default: return random_below(8) ? value : value * 0.0;
  }
}

HELPER u64 random_integer(int bytes) {
  u64 least = (u64)1 << (8 * bytes - 1);
  if (this_call->numbers == POSITIVE) return 1 + random_below(40);
  if (this_call->numbers == WITH_EXTREMES && !random_below(3))
    return random_below(3) ? least - random_below(2) : -1;
  if (this_call->numbers == WHOLE || random_below(2)) return random_below(12) - 3;
  return random_below(2) ? random_bits() : random_below(100) - 30;
}

#define MEMBER_SIZE(code) ((code) == 'f' ? 4 : (code) == 'd' ? 8 : (code) - '0')
#define ALIGNED(offset, size) (((offset) + (size) - 1) & -(size))

HELPER long element_size(const char *layout) {
  long end = 0, widest = 1;
  for (; *layout; layout++) {
    long size = MEMBER_SIZE(*layout);
    end = ALIGNED(end, size) + size;
    if (size > widest) widest = size;
  }
  return ALIGNED(end, widest);
}

// Calls `visit` on each member of each element, and so skips padding.
HELPER void for_members(struct block block, void visit(void *, char)) {
  long stride = element_size(block.layout);
  for (long i = 0; i < block.count; i++) {
    long offset = 0;
    for (const char *code = block.layout; *code; code++) {
      long size = MEMBER_SIZE(*code);
      offset = ALIGNED(offset, size);
      visit(block.start + i * stride + offset, *code);
      offset += size;
    }
  }
}

HELPER void fill_member(void *at, char code) {
  static f64 real;
  static u64 integer;
  int repeats = this_call->numbers == IN_RUNS && random_below(12);
  if (code == 'f' || code == 'd') {
    if (!repeats) real = random_real();
    if (code == 'f') *(f32 *)at = real;
    else *(f64 *)at = real;
  } else {
    if (!repeats) integer = random_integer(code - '0');
    memcpy(at, &integer, code - '0');
  }
}

HELPER void fill_subscripts(i32 *array, long count, enum content content) {
  long n = this_call->n, density = random_below(5);
  const i32 invalid[] = {-1, n, n + 3, -5000, INT32_MAX, INT32_MIN};
  for (long i = 0; i < count; i++) {
    if (content == FLAGS) array[i] = random_below(4) < density;
    else if (content == OFFSETS) array[i] = 3 * i + (i > 0 && i < n ? random_below(4) : 0);
    else if (content == BAD_KEYS && random_below(4) >= density) array[i] = invalid[random_below(6)];
    else if (content != PERMUTATION) array[i] = random_below(n);
    else {
      long other = random_below(i + 1);
      array[i] = array[other];
      array[other] = i;
    }
  }
}

// Fills memory, and has it printed after the call.
HELPER void *watch(void *start, const char *layout, long count, enum content content) {
  struct block block = blocks[block_count++] = (struct block){start, layout, count};
  if (content == DATA) for_members(block, fill_member);
  else fill_subscripts(start, count, content);
  return start;
}

// The array begins or ends at an inaccessible page. All calls share the mappings.
HELPER void *new_array(const char *layout, long count, enum content content) {
  enum { ROOM = 1 << 20 };
  static char *rooms[sizeof blocks / sizeof *blocks];
  if (!rooms[block_count]) rooms[block_count] = allocate_fenced(ROOM, FENCE_BEFORE);
  long offset = random_below(3) ? ROOM - count * element_size(layout) : 0;
  return watch(rooms[block_count] + offset, layout, count, content);
}

// Two arrays that overlap as the call says.
HELPER void new_pair(const char *layout, void **a, long a_count, void **b, long b_count) {
  enum overlap overlap = this_call->overlap;
  if (overlap == APART) {
    *a = new_array(layout, a_count, DATA);
    *b = new_array(layout, b_count, DATA);
    return;
  }
  long b_start = overlap == AFTER_END ? a_count : overlap == BEFORE_START ? -b_count : 0;
  b_start += this_call->shift;
  long low = b_start < 0 ? b_start : 0;
  long high = b_start + b_count > a_count ? b_start + b_count : a_count;
  char *start = new_array(layout, high - low, DATA);
  *a = start - low * element_size(layout);
  *b = start + (b_start - low) * element_size(layout);
}

HELPER long count_flags(const i32 *flags) {
  long count = 0;
  for (long i = 0; i < this_call->n; i++)
    count += flags[i];
  return count;
}

static u64 hash;

// All NaNs hash alike: their sign and payload depend on the order of a commutative operation.
HELPER void hash_member(void *at, char code) {
  u64 bits = 0;
  memcpy(&bits, at, MEMBER_SIZE(code));
  if (code == 'd' ? bits << 1 > 0x7ffull << 53 : code == 'f' && (u32)bits << 1 > 0xffu << 24)
    bits = -1;
  hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15u + 1;
}

// A kernel hands over with these what it has left in its own variables.
HELPER void keep_integer(u64 value) { hash_member(&value, '8'); }
HELPER void keep_f32(f32 value) { hash_member(&value, 'f'); }
HELPER void keep_f64(f64 value) { hash_member(&value, 'd'); }

HELPER void start_kernel(void) {
  hash = errno = 0;
  clear_flags();
}

// Prints one line: errno, a hash of what the kernel kept, and one for each block.
HELPER void end_kernel(void) {
  int error = errno;
  print_flags();
#ifdef __NO_MATH_ERRNO__
  error = 0;
#endif
  char line[2048], *end = line;
  end += sprintf(end, "n %ld errno %d kept %016llx", this_call->n, error, (unsigned long long)hash);
  for (int i = 0; i < block_count; i++) {
    hash = 0;
    for_members(blocks[i], hash_member);
    end += sprintf(end, " %016llx", (unsigned long long)hash);
  }
  puts(line);
  block_count = 0;
}

#undef ALIGNED
#undef MEMBER_SIZE
#undef HELPER

#endif
