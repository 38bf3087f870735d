// A collapsed nest is not called a single loop.
//
// RUN: %ferrite -O3 -fopenmp -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not="single loop"

void unknown(double *);

void calls(int n, double (*a)[1000]) {
  // CHECK: calls 'unknown'
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) unknown(&a[i][j]);
}
