// A loop bound lives in memory that the nest itself may overwrite.
//
// RUN: %same %s
// RUN: %same %s %force

#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void show(const char *label, const void *data, size_t size) {
  uint64_t h = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)h);
}

volatile int size = 180;
static int a[180 * 180], limit;

NOINLINE void inner_bound(long n, const int *rows, int *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < *rows; j++) x[j * n + i] -= 37;
}

NOINLINE void outer_bound(long n, const int *columns, int *x) {
  for (long i = 0; i < *columns; i++)
    for (long j = 0; j < n; j++) x[j * n + i] += 25;
}

static void reset(void) {
  for (int i = 0; i < 180 * 180; i++) a[i] = 100 + i % 41;
}

int main(void) {
  int n = size, *places[] = {&limit, a, a + 90 * 180 + 70, a + 149 * 180 + 149};
  for (int k = 0; k < 4; k++) {
    reset(), *places[k] = 150;
    inner_bound(n, places[k], a), show("shrinks", a, sizeof a);
    reset(), *places[k] = 150;
    outer_bound(n, places[k], a), show("grows", a, sizeof a);
  }
}
