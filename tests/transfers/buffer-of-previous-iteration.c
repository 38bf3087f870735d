// A scatter into the last iteration's buffer is not bounded by this iteration's allocation.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: upload split: {{.*}} the wait meets no work

#include "check.h"

NOINLINE double f(int *idx, long n, int steps) {
  double *prev, s = 0;
  for (int t = 0; t < steps; t++) {
    double *cur = malloc(n * 8);
    for (long i = 0; i < n; i++) cur[i] = 1;
    if (t > 0) {
#pragma omp target enter data map(to: prev[0:n])
      for (long i = 0; i < n; i++) prev[idx[i]] = 2;
#pragma omp target map(tofrom: s)
      s += prev[5];
#pragma omp target exit data map(delete: prev[0:n])
      free(prev);
    }
    prev = cur;
  }
  return s;
}

int main(void) {
  long n = 1 << 18;
  int *idx = malloc(n * 4);
  for (long i = 0; i < n; i++) idx[i] = i;
  printf("%g\n", f(idx, n, 3));
}
