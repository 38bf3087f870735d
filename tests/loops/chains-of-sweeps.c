// The cost model follows a chain from the read that an earlier iteration feeds, through all stores.
//
// RUN: %same %s %trace %disable=vectorizer | FileCheck %s

#include "Inputs/arrays.h"

// No one statement has the whole chain: it leads from `u` through `t`, back into `u`.
NOINLINE void factorize(int n, int m, double u[restrict n][m], double t[restrict n][m],
                        const double a[restrict n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed, loops interchanged, 8 iterations at a time
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      t[i][j] = a[i][j] / (3 + u[i][j - 1]);
      u[i][j] = 1 / (4 + t[i][j] - u[i - 1][j]);
    }
}

// The chain starts in the middle of the sum, after a read of the row above.
NOINLINE void relax(int n, int m, double u[n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 5;
}

// The slow operations only read the row above, so the chain along a row is one addition.
NOINLINE void short_chain(int n, int m, double u[n][m]) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} optimized: skewed
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) u[i][j] = u[i][j - 1] + 1 / (3 + 1 / (3 + u[i - 1][j]));
}

// The skewed loop is as long as the source's, although `west` stays where it is and the reads slide.
NOINLINE void transport(int n, int m, double *restrict west, double *restrict south,
                        double flux[restrict n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed, {{.*}}8 iterations at a time
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double psi = (west[i] + south[j]) / (5 + flux[i][j]);
      west[i] = 2 * psi - west[i];
      south[j] = 2 * psi - south[j];
      flux[i][j] = psi;
    }
}

int main(void) {
  // CHECK: ferrite: factorize:{{[0-9]+}}: optimized version ran
  COMPARE(factorize(131, 203, A, B, C));
  // CHECK: ferrite: relax:{{[0-9]+}}: optimized version ran
  COMPARE(relax(131, 203, A));
  COMPARE(short_chain(131, 203, A));
  // CHECK: ferrite: transport:{{[0-9]+}}: optimized version ran
  COMPARE(transport(131, 203, A, B, C));
}
