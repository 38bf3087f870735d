#include "unknown.h"

static void *noted;
static size_t noted_count;

unsigned long tick(void) { return borrow(noted, noted_count); }

void note(void *bytes, size_t count) {
  noted = bytes;
  noted_count = count;
}

unsigned long borrow(void *bytes __attribute__((noescape)), size_t count) {
  unsigned char *first = bytes;
  unsigned long sum = 1;
  for (size_t at = 0; at < count; at += (count / 16) + 1)
    sum = (sum * 3) + first[at]++;
  return sum;
}
