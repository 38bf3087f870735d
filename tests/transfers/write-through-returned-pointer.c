// `clear` does not capture its array, yet writes it through a pointer that a call returned.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: upload not split: {{.*}} the wait stops at {{.*}}(line 14), which may touch

#include "check.h"

#define N (1 << 18)
NOINLINE double *row(double *a, long r) { return a + r * 512; }

NOINLINE void clear(double *a, long rows) {
  for (long r = 0; r < rows; r++) {
    double *p = row(a, r);
    for (int j = 0; j < 512; j++) p[j] = 0;
  }
}

int main(int argc, char **argv) {
  double a[N], s = 0;
  for (long i = 0; i < N; i++) a[i] = 1;
#pragma omp target enter data map(to: a)
  clear(a, argc * 512);
#pragma omp target map(tofrom: s)
  for (long i = 0; i < N; i++) s += a[i];
  printf("%g\n", s);
}
