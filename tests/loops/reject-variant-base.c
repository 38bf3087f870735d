// Rows that are chosen by data could be anywhere, so no check can keep them apart.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void scale(int n, double **a, const int *row) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address is loaded or chosen inside the nest (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[row[i]][j] *= 2;
}
