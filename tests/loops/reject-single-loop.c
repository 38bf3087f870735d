// A loop on its own is left to LLVM.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void scale(int n, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a single loop has nothing to reorder
  for (int i = 0; i < n; i++) a[i] *= 2;
}
