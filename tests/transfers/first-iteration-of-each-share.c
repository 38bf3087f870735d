// LLVM peels each thread's first iteration. Its store may lie anywhere in the whole loop's range.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: upload split: {{.*}} sinks over 1 parallel region
// CHECK: ferrite: f:{{[0-9]+}}: transfer issued

#include "check.h"

NOINLINE void f(double *a, double *b, long n, long m) {
#pragma omp target update to(a[m:m])
#pragma omp parallel
  {
    int first = 1;
#pragma omp for schedule(static)
    for (long i = 0; i < n; i++) {
      if (first) a[i] = 1;
      first = 0;
      b[i] += 1;
    }
  }
}

int main(void) {
  long n = 1 << 20, m = n / 2;
  double *a = calloc(n, 8), *b = calloc(n, 8), s = 0;
#pragma omp target enter data map(alloc: a[m:m])
  f(a, b, n, m);
#pragma omp target map(tofrom: s) map(alloc: a[m:m])
  for (long i = m; i < n; i++) s += a[i];
  printf("%g\n", s);
}
