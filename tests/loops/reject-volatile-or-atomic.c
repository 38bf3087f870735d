// The order of volatile and atomic accesses can be observed, so it is kept even when forced.
//
// RUN: %ferrite -O3 %force -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void device(int n, volatile int a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has a volatile or atomic access (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = i;
}

void shared(int n, _Atomic int a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has a volatile or atomic access (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j]++;
}
