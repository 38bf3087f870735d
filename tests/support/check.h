// Helpers for the C and C++ programs that %same compiles and compares.
#ifndef FERRITE_TESTS_CHECK_H
#define FERRITE_TESTS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

// Ferrite skips optnone functions, so the helpers add no remarks and cannot hide a miscompile.
#define HELPER static __attribute__((noinline, optnone, unused))

// Returns its argument, as a value that the optimizer cannot know.
HELPER long opaque(long value) { return value; }

// The next of a fixed sequence of numbers in [-1000, 1000].
HELPER int next_number(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int)((state >> 33) % 2001) - 1000;
}

// fill(array, count) gives each call new values. Floating-point ones lie in (-1, 1) and use the
// whole significand, so a reordered sum shows. Signed ones are small enough that an int holds
// the sum of 2,000 products.
#define DEFINE_FILL(type, divisor)                                                                 \
  HELPER __attribute__((overloadable)) void fill(type *array, size_t count) {                      \
    for (size_t i = 0; i < count; i++)                                                             \
      array[i] = (type)(next_number() / divisor);                                                  \
  }
DEFINE_FILL(double, 1013.0)
DEFINE_FILL(float, 1013.0)
DEFINE_FILL(char, 1)
DEFINE_FILL(signed char, 1)
DEFINE_FILL(unsigned char, 1)
DEFINE_FILL(short, 1)
DEFINE_FILL(unsigned short, 1)
DEFINE_FILL(int, 1)
DEFINE_FILL(unsigned, 1)
DEFINE_FILL(long, 1)
DEFINE_FILL(unsigned long, 1)
DEFINE_FILL(long long, 1)
DEFINE_FILL(unsigned long long, 1)
#undef DEFINE_FILL

// Prints the label and an FNV-1a hash of the bytes.
HELPER void show(const char *label, const void *data, size_t bytes) {
  uint64_t hash = 14695981039346656037u;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)hash);
}

enum fence { FENCE_BEFORE, FENCE_AFTER };

// Allocates zeroed memory flush against inaccessible pages, so that touching one byte too many on
// that side faults. The fence is wide enough to catch an access that is whole rows away.
HELPER void *allocate_fenced(size_t bytes, enum fence side) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t span = (bytes + page - 1) / page * page, fence = 256 * page;
  char *map = (char *)mmap(NULL, span + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // qemu-user refuses to protect an empty range.
  if (map == MAP_FAILED || (span && mprotect(map + fence, span, PROT_READ | PROT_WRITE) != 0)) {
    perror("allocate_fenced");
    exit(1);
  }
  return map + fence + (side == FENCE_AFTER ? span - bytes : 0);
}

#undef HELPER

#endif
