// -ferrite-threads shares parallel loops among threads, and keeps the bits. It is off by default.
//
// DEFINE: %{threads} = -Xclang -mllvm -Xclang -ferrite-threads %libomp
// RUN: env OMP_NUM_THREADS=3 %same %s %trace %{threads} | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 OMP_DISPLAY_AFFINITY=true %t.ferrite | FileCheck %s --check-prefix=TEAM
// RUN: env OMP_NUM_THREADS=7 %same %s %force -march=native %{threads}
// RUN: env OMP_NUM_THREADS=1 %same %s %force %{threads}
// RUN: %same %s | FileCheck %s --check-prefix=OFF --implicit-check-not="among threads"
// TEAM: thread 1
// OFF: register kernel

#include "Inputs/arrays.h"
#include <errno.h>

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} scalars expanded, {{.*}} register kernel {{.*}}, shared among threads
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] -= sum;
    }
}

NOINLINE void planes(int n, int m, double c[n][m][m], double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: shared among threads
  for (int p = 0; p < n; p++) {
    double scale = a[p] / 3;
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) c[p][i][j] *= scale;
  }
}

// Every instance needs the one before it.
NOINLINE double chain(int n, double a[n][n]) {
  double last = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) last = last / 2 + a[i][j];
  return last;
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  for (int n = 199; n >= 0; n -= n > 3 ? 49 : 1) {
    COMPARE(errno = 0; product(n, C, A, B); printf("%d\n", errno));
    COMPARE(planes(n / 5, n / 7, C, A));
    printf("%a\n", chain(n, A));
  }
}
