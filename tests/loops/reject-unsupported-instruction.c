// The remark names an instruction that the model has no place for.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void segment(int n, __attribute__((address_space(1))) double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has an instruction that is not modelled: an access to another address space
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] *= 2;
}
