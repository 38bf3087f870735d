// AMD's processors do not prefetch for masked loads.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// DEFINE: %{ir} = %ferrite -O3 --target=x86_64-linux-gnu -DKERNEL_ONLY %force %disable=scops \
// DEFINE:   -S -emit-llvm -o - %s
// RUN: %{ir} -march=x86-64-v3 | FileCheck %s --check-prefix=IR
// RUN: %{ir} -march=x86-64-v4 | FileCheck %s --check-prefix=IR
// IR-LABEL: define {{.*}} @curvature.ferrite.lanes
// IR: call void @llvm.prefetch
// IR-LABEL: define {{.*}} @slope.ferrite.lanes
// IR-NOT: call void @llvm.prefetch
// IR: {{^}}}

__attribute__((noinline)) void curvature(long n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
  for (long i = 0; i < n; i++) y[i] = i == 0 || i == n - 1 ? 0 : x[i - 1] - 2 * x[i] + x[i + 1];
}

__attribute__((noinline)) void slope(double *restrict y, const double *x) {
  for (long i = 0; i < 1024; i++) y[i] = x[i + 1] - x[i];
}

#ifndef KERNEL_ONLY
#include "check.h"

int main(void) {
  enum { N = 1001 };
  double *x = allocate_fenced(N * sizeof *x, FENCE_AFTER), y[N];
  fill(x, N);
  // CHECK: ferrite: curvature:{{[0-9]+}}: optimized version ran
  curvature(N, y, x);
  show("curvature", y, sizeof y);
}
#endif
