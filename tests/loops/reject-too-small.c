// A nest of constant size that could never pass the size check gets no second version, unless forced.
//
// RUN: %ferrite -O3 -Rpass-missed=ferrite -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %ferrite -O3 -Rpass=ferrite %force -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FORCED

void scale(double a[100][100]) {
  // CHECK: :[[@LINE+2]]:{{.*}} not optimized: its loops are too short to gain
  // FORCED: :[[@LINE+1]]:{{.*}} nest optimized: loops interchanged
  for (int j = 0; j < 100; j++)
    for (int i = 0; i < 100; i++) a[i][j] *= 2;
}
