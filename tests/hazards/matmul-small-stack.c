// A matrix product runs on a 64 KiB thread stack, which has no room for packed copies of its operands.
//
// RUN: %same %s
// RUN: %same %s %force

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void show(const char *label, const void *data, size_t size) {
  uint64_t h = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)h);
}

static void fill(double *p, size_t count) {
  static size_t next;
  for (size_t i = 0; i < count; i++) p[i] = (double)(next++ * 7919 % 1009) / 1013 - 0.47;
}

volatile long size = 203, tiny = 5;
static double x[203 * 203], y[203 * 203], z[203 * 203];

NOINLINE void multiply(long n, double c[restrict n][n], double a[restrict n][n],
                       double b[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

static void *work(void *unused) {
  multiply(tiny, (void *)z, (void *)x, (void *)y);
  multiply(size, (void *)z, (void *)x, (void *)y);
  return unused;
}

int main(void) {
  fill(x, 203 * 203), fill(y, 203 * 203);
  work(NULL), show("main-stack", z, sizeof z);

  // The wide guard keeps an oversized frame from landing in some other mapping.
  pthread_attr_t attr;
  pthread_t thread;
  if (pthread_attr_init(&attr) || pthread_attr_setstacksize(&attr, 64 << 10) ||
      pthread_attr_setguardsize(&attr, 64 << 20) || pthread_create(&thread, &attr, work, NULL) ||
      pthread_join(thread, NULL) || pthread_attr_destroy(&attr))
    return 1;
  show("small-stack", z, sizeof z);
}
