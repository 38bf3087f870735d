// A subscript that wraps on every call would fail its check on every call.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void wrap(double a[500][500], double b[500][256]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: the run-time checks that it needs could never pass
  for (int j = 0; j < 500; j++)
    for (int i = 0; i < 500; i++) a[i][j] += b[i][128 + (signed char)j];
}
