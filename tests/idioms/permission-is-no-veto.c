// A pragma that only permits vectors does not keep Ferrite away, unless it lets LLVM reorder a sum.
//
// DEFINE: %{same} = %same %s -fopenmp-simd -Wno-pass-failed %trace
// RUN: %{same} '-DPERMIT=_Pragma("omp simd")' | FileCheck %s
// RUN: %{same} '-DPERMIT=_Pragma("clang loop vectorize(enable)")' | FileCheck %s
// RUN: %{same} '-DPERMIT=_Pragma("clang loop vectorize(assume_safety)")' | FileCheck %s

#include "../loops/Inputs/arrays.h"

#define EACH(i) for (int i = 0; i < n; i++)

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  EACH(i) EACH(k) {
    PERMIT
    EACH(j) c[i][j] += a[i][k] * b[k][j];
  }
}

NOINLINE void dots(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: a loop has its own 'vectorize' pragma
  EACH(i) EACH(j) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    EACH(k) sum += a[i][k] * b[j][k];
    c[i][j] = sum;
  }
}

NOINLINE void in_memory(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: a loop has its own 'vectorize' pragma
  EACH(i) EACH(j) {
#pragma clang loop vectorize(enable)
    EACH(k) c[i][j] += a[i][k] * b[j][k];
  }
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(opaque(150), C, A, B));
  COMPARE(dots(opaque(150), C, A, B));
  COMPARE(in_memory(opaque(150), C, A, B));
}
