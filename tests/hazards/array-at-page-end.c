// Odd-sized arrays sit flush against unmapped pages, and a store that never runs targets read-only memory.
//
// RUN: %same %s
// RUN: %same %s %force

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

volatile long rows = 101, columns = 107, depth = 103;

NOINLINE void multiply(long n, long m, long d, double c[n][m], double a[n][d], double b[d][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < d; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void odd_cells(long n, long m, double *restrict x, const double *restrict y) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      if ((i * m + j) % 2 == 0) x[i * m + j] -= y[i * m + j];
}

NOINLINE void clamp(long n, long m, double limit, double *x) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      if (x[i * m + j] > limit) x[i * m + j] = limit;
}

static double *fenced(size_t count, int at_end, int protection) {
  size_t page = sysconf(_SC_PAGESIZE), bytes = count * sizeof(double);
  size_t span = (bytes + page - 1) / page * page, fence = 256 * page;
  char *map = mmap(NULL, span + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED || mprotect(map + fence, span, PROT_READ | PROT_WRITE)) exit(1);
  double *data = (double *)(map + fence + (at_end ? span - bytes : 0));
  fill(data, count);
  if (mprotect(map + fence, span, protection)) exit(1);
  return data;
}

int main(void) {
  for (int at_end = 0; at_end < 2; at_end++) {
    long n = rows, m = columns, d = depth;
    double *a = fenced(n * d, at_end, PROT_READ), *b = fenced(d * m, at_end, PROT_READ);
    double *c = fenced(n * m, at_end, PROT_READ | PROT_WRITE), *y = fenced(n * m, at_end, PROT_READ);
    multiply(n, m, d, (void *)c, (void *)a, (void *)b), show("product", c, n * m * sizeof *c);
    odd_cells(n, m, c, y), clamp(n, m, 0.25, c), show("clamped", c, n * m * sizeof *c);
    clamp(n, m, 1, y), show("read-only", y, n * m * sizeof *y);
  }
}
