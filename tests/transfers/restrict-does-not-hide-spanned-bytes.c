// A section may span bytes that the host writes by another `restrict` pointer. A test decides.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: upload split: the issue rises over 1 loop{{.*}} tested at run time
// CHECK: ferrite: step:{{[0-9]+}}: transfer not issued; failed check: overlap
// CHECK: ferrite: step:{{[0-9]+}}: transfer issued

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { ROWS = 1024, LD = 1024, SPAN = (ROWS - 1) * LD + LD / 2 };
// left and right are the two column blocks of one matrix.
__attribute__((noinline)) void step(double *restrict left, double *restrict right) {
  for (long i = 0; i < ROWS; i++)
    for (long j = 0; j < LD / 2; j++) right[i * LD + j] = 1 + floor(sin(i + j) * 1e-9 + 0.5);
#pragma omp target update to(left[0:SPAN])
}
int main(void) {
  double *m = calloc(ROWS * LD, 8), *apart = calloc(ROWS * LD, 8), sum = 0;
#pragma omp target data map(to: m[0:SPAN])
  {
    step(m, m + LD / 2);
#pragma omp target map(tofrom: sum)
    for (long i = 0; i < SPAN; i++) sum += m[i];
    step(m, apart);
  }
  printf("%g\n", sum);
}
