// Invariant loads go through pointers that are null whenever the code that uses them does not run.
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

static void fill(unsigned *p, size_t count) {
  for (size_t i = 0; i < count; i++) p[i] = (unsigned)(i * i + i + 1) * 2654435761u >> 5;
}

struct params { long rows; unsigned bias, *gain; };
volatile long size = 150, zero = 0;
static unsigned a[150 * 150], three = 3;

NOINLINE void inner_empty(long n, long m, unsigned *restrict x, const struct params *p) {
  for (long i = 0; i < n; i++) {
    x[i] += 1;
    for (long j = 0; j < m; j++) x[j * n + i] = x[j * n + i] * *p->gain + p->bias;
  }
}

NOINLINE void late_use(long n, long from, unsigned *restrict x, const struct params *p) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      x[j * n + i] ^= (unsigned)j;
      if (i + j >= from) x[j * n + i] += *p->gain;
    }
}

NOINLINE void loaded_bound(long n, long from, unsigned *restrict x, const struct params *p) {
  for (long i = 0; i < n; i++) {
    x[i] *= 5;
    if (i >= from)
      for (long j = 0; j < p->rows; j++) x[j * n + i] += *p->gain;
  }
}

NOINLINE void by_data(long n, unsigned key, unsigned *restrict x, const struct params *p) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if ((x[j * n + i] & 15) == key) x[j * n + i] += p->bias;
}

int main(void) {
  long n = size;
  struct params full = {n, 11, &three}, hollow = {zero, 11, NULL};
  struct params *volatile cases[] = {&full, &hollow, NULL};
  fill(a, 150 * 150);
  for (int k = 0; k < 3; k++) {
    inner_empty(n, k ? zero : n, a, cases[k]);
    late_use(n, k ? 2 * n - 1 : 2 * n - 2, a, cases[k]);
    loaded_bound(n, k == 2 ? n : 9, a, cases[k]);
    by_data(n, k == 2 ? 16 : 5, a, cases[k]);
    show("cells", a, sizeof a);
  }
}
