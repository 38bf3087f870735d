// The loops of `collapse` get their rows back, for any schedule and any share of the iterations.
//
// DEFINE: %{same} = env OMP_NUM_THREADS=3 %same %s %libomp %trace
// RUN: %{same} -DCLAUSES= | FileCheck %s --check-prefixes=CHECK,KERNEL
// RUN: %{same} -DCLAUSES= | FileCheck %s --check-prefix=SUM
// RUN: %{same} '-DCLAUSES=schedule(static,77)' | FileCheck %s
// RUN: %{same} '-DCLAUSES=schedule(dynamic,500)' | FileCheck %s
// RUN: %{same} '-DCLAUSES=schedule(guided)' -g | FileCheck %s
// RUN: %{same} -DCLAUSES= %disable=divisions | not grep 'cut into rows'

#include "../loops/Inputs/arrays.h"

#define PRAGMA(words) _Pragma(#words)
#define EXPANDED(words) PRAGMA(words)
#define SHARED(words) EXPANDED(omp parallel for words CLAUSES)

NOINLINE void product(int n, int m, double c[n][m], double a[n][n], double b[n][m]) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} loop cut into rows
  // KERNEL-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  SHARED(collapse(2))
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE long count(long d, unsigned h, int w, double *to, double *from) {
  long positive = 0;
  int last = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop cut into rows
  SHARED(collapse(3) reduction(+ : positive) reduction(max : last))
  for (long z = 0; z < d; z++)
    for (unsigned y = 1; y < h; y++)
      for (int x = w - 1; x >= 0; x -= 2) {
        long at = (z * h + y) * w + x;
        to[at] = from[at] - from[at - w], positive += to[at] > 0;
        last = x + (int)y > last ? x + (int)y : last;
      }
  return 1000 * positive + last;
}

// LLVM may reorder this sum, and would do it in another way in another nest.
NOINLINE void permitted(int n, int m, double c[n][m], double a[n][n], double b[m][n]) {
  // SUM-NOT: :[[@LINE+1]]:{{.*}} loop cut into rows
  SHARED(collapse(2))
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = c[i][j];
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < n; k++) sum += a[i][k] * b[j][k];
      c[i][j] = sum;
    }
}

__attribute__((optnone)) int main(void) {
  // KERNEL: optimized version ran
  for (int n = 100; n >= 0; n -= n > 4 ? 24 : 1) {
    COMPARE(product(n, 103 - n, C, A, B));
    COMPARE(permitted(n, 103 - n, C, A, B));
    COMPARE(printf("%ld\n", count(n % 7, n / 3, 101 - n, A, B)));
  }
}
