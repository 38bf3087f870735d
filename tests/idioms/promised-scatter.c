// The vectorizer believes `omp simd` of rows that data picks. Without it, it compares them first.
//
// RUN: %same %s -DROWS=101 -fopenmp-simd -Wno-pass-failed %trace %force %disable=scops | FileCheck %s
// RUN: %same %s -DROWS=3 %trace %force %disable=scops | FileCheck %s --check-prefix=UNPROMISED
//
// UNPROMISED: ferrite: filter:{{[0-9]+}}: original ran; failed check: overlap

#include "../loops/Inputs/arrays.h"

NOINLINE void filter(int n, int m, double *rows, const int *picked, const double *factor) {
  // CHECK: remark: loop vectorized: {{[0-9]+}} lanes, 1 inner loop
#pragma omp simd
  for (int i = 0; i < n; i++) {
    double *row = rows + (long)picked[i] * m;
    for (int j = 1; j < m; j++) row[j] += factor[i] * row[j - 1];
  }
}

__attribute__((optnone)) int main(void) {
  int picked[101];
  for (int i = 0; i < 101; i++) picked[i] = i * 37 % ROWS;
  // CHECK: ferrite: filter:{{[0-9]+}}: optimized version ran
  COMPARE(filter(101, 50, A, picked, B));
}
