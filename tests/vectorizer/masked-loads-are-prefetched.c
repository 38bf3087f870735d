// Before AVX-512, AMD's processors do not prefetch for masked loads.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// DEFINE: %{ir} = %ferrite -O3 --target=x86_64-linux-gnu -DKERNEL_ONLY %force %disable=scops \
// DEFINE:   -S -emit-llvm -o - %s
// RUN: %{ir} -march=x86-64-v3 | FileCheck %s --check-prefix=AVX2
// RUN: %{ir} -march=x86-64-v4 | FileCheck %s --check-prefix=AVX512 --implicit-check-not=llvm.prefetch
// AVX2-LABEL: define {{.*}} @curvature.ferrite.lanes
// AVX2: call void @llvm.prefetch
// AVX512-LABEL: define {{.*}} @curvature.ferrite.lanes
// AVX512: @llvm.masked.load

__attribute__((noinline)) void curvature(long n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
  for (long i = 0; i < n; i++) y[i] = i == 0 || i == n - 1 ? 0 : x[i - 1] - 2 * x[i] + x[i + 1];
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
