// The function of the new version saves the registers that it uses, so the original needs no spills.
//
// REQUIRES: x86_64, compiles-aarch64
// RUN: %ferrite -O3 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %ferrite -O3 %aarch64 -ffp-contract=off -S -emit-llvm %s -o - | FileCheck %s --check-prefix=OTHER
//
// CHECK: call preserve_mostcc {{.*}}ferrite
// OTHER-NOT: preserve_mostcc
// OTHER: call {{.*}}ferrite
// OTHER-NOT: preserve_mostcc

void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
