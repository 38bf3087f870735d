// A nest is entered straight from an asm goto or a computed goto, whose edges cannot be split.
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

volatile long size = 150;
static unsigned a[150 * 150], b[150 * 150];

NOINLINE void after_asm(long n, int skip, unsigned *restrict x, const unsigned *restrict y) {
#ifdef __x86_64__
  __asm__ goto("testl %0, %0; jnz %l1" : : "r"(skip) : "cc" : nest);
#else
  __asm__ goto("" : : : : nest);
  if (skip) goto nest;
#endif
  x[0] += 17;
nest:
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * 3 + y[i * n + j];
}

NOINLINE void after_table(long n, int way, unsigned *restrict x, const unsigned *restrict y) {
  static void *const target[] = {&&first, &&second, &&done};
  goto *target[way];
first:
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] ^= y[j * n + i] >> 3;
second:
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] += y[i * n + j];
done:
  x[1]++;
}

int main(void) {
  fill(a, 150 * 150), fill(b, 150 * 150);
  for (int skip = 0; skip < 2; skip++) after_asm(size, skip, a, b), show("asm", a, sizeof a);
  for (int way = 0; way < 3; way++) after_table(size, way, a, b), show("table", a, sizeof a);
}
