// A nest inside the user's own parallel loop is optimized, with or without -ferrite-threads.
//
// RUN: env OMP_NUM_THREADS=2 %same %s %trace %libomp | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 %same %s %trace %libomp -Xclang -mllvm -Xclang -ferrite-threads \
// RUN:   | FileCheck %s

#include "Inputs/arrays.h"

// CHECK: optimized: {{.*[2-8]}}x{{[0-9]+}} register kernel
NOINLINE void product(int n, double *c, const double *a, const double *b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK-COUNT-2: ferrite: product.omp_outlined{{.*}}: optimized version ran
int main(void) { COMPARE(product(199, C, A, B)); }
