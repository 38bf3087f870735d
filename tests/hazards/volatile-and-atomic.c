// Volatile and atomic accesses in a nest must each happen, and in source order.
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

volatile long size = 120;
static unsigned a[120 * 120], ticket;

NOINLINE void tickets(long n, unsigned *restrict x, unsigned *restrict counter) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] += __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

NOINLINE void relay(long n, unsigned *restrict x, unsigned *restrict slot) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      x[j * n + i] = __atomic_exchange_n(slot, x[j * n + i], __ATOMIC_SEQ_CST);
}

NOINLINE void port(long n, unsigned *restrict x, volatile unsigned *latch) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) *latch = x[j * n + i] += *latch * 3;
}

// The watched word is sometimes one of the cells, so it has to be read afresh every time.
NOINLINE void watch(long n, unsigned *x, const volatile unsigned *word) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] += *word;
}

NOINLINE void watch_atomic(long n, unsigned *x, const unsigned *word) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] += __atomic_load_n(word, __ATOMIC_RELAXED);
}

int main(void) {
  fill(a, 120 * 120);
  tickets(size, a, &ticket), show("tickets", a, sizeof a);
  relay(size, a, &ticket), show("relay", a, sizeof a);
  port(size, a, &ticket), show("port", a, sizeof a);
  unsigned *words[] = {&ticket, a + 50 * 120 + 70};
  for (int k = 0; k < 2; k++) {
    watch(size, a, words[k]), show("watch", a, sizeof a);
    watch_atomic(size, a, words[k]), show("watch-atomic", a, sizeof a);
  }
}
