// On AArch64, a product's hot loop is whole NEON vectors, with no branch inside and no spill.
//
// REQUIRES: compiles-aarch64
// DEFINE: %{compile} = %ferrite %aarch64 -O3 -Rpass=ferrite -fno-caret-diagnostics -S %s -o %t.s
// DEFINE: %{check} = FileCheck %s --implicit-check-not=Spill --implicit-check-not=Reload
//
// RUN: %{compile} -DSUM=double -DFACTOR=double 2>&1 | FileCheck %s
// RUN: %hot-loop fmla < %t.s | %{check} --check-prefix=DOUBLE
// RUN: %{compile} -DSUM=float -DFACTOR=float 2>&1 | FileCheck %s
// RUN: %hot-loop fmla < %t.s | %{check} --check-prefix=FLOAT
// RUN: %{compile} -DSUM=int -DFACTOR=__INT8_TYPE__ 2>&1 | FileCheck %s
// RUN: %hot-loop mla < %t.s | %{check} --check-prefix=INTEGER

// Sixteen chains hide the latency of four pipelines.
// DOUBLE-COUNT-16: fmla v{{[0-9]+}}.2d
// FLOAT-COUNT-16: fmla v{{[0-9]+}}.4s
// INTEGER-COUNT-16: mla v{{[0-9]+}}.4s

void product(int n, SUM c[n][n], FACTOR a[n][n], FACTOR b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel with 2 packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
