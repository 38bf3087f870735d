// A block that each iteration allocates becomes private. Two that are in use at once stay apart, and
// one that cannot be had still fails.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void single(long n, long m, size_t bytes, double *restrict y, const double *restrict x) {
  // CHECK-DAG: :[[#SINGLE:@LINE+1]]:{{.*}} loop vectorized: {{.*}}private array
  for (long i = 0; i < n; i++) {
    double *p = malloc(bytes), sum = 0;
    y[i] = -1;
    if (!p) continue;
    for (long k = 0; k < m; k++) sum += p[k] = x[i + k] * sum + 1;
    for (long k = 0; k < m; k++) sum += p[m - 1 - k] / sum;
    y[i] = sum;
    free(p);
  }
}

NOINLINE void alternating(long n, long m, long steps, double *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++) {
    double *old = NULL, sum = 0;
    for (long t = 0; t < steps; t++) {
      double *new = malloc(m * sizeof *new);
      for (long k = 0; k < m; k++) sum += new[k] = (t ? old[m - 1 - k] : x[i + k]) * 0.5 + k;
      free(old);
      old = new;
    }
    y[i] = sum;
    free(old);
  }
}

int main(void) {
  // CHECK: ferrite: single:[[#SINGLE]]: optimized version ran
  COMPARE(single(67, opaque(3), opaque(24), A, B));
  // CHECK: ferrite: single:[[#SINGLE]]: original ran; failed check: overflow
  COMPARE(single(67, opaque(3), opaque(-1), A, B));
  COMPARE(alternating(67, opaque(5), opaque(4), A, B));
}
