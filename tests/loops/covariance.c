// Means, centring and a mirrored triangle of sums: the last nest gets a kernel.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void covariance(int n, int m, double data[n][m], double cov[m][m], double *mean) {
  for (int j = 0; j < m; j++) {
    mean[j] = 0;
    for (int i = 0; i < n; i++) mean[j] += data[i][j];
    mean[j] /= n;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) data[i][j] -= mean[j];
  // CHECK: :[[@LINE+2]]:{{.*}} nest optimized: {{.*}}register kernel
  // CHECK: ferrite: covariance:[[@LINE+1]]: optimized version ran
  for (int i = 0; i < m; i++)
    for (int j = i; j < m; j++) {
      cov[i][j] = 0;
      for (int k = 0; k < n; k++) cov[i][j] += data[k][i] * data[k][j];
      cov[i][j] /= n - 1;
      cov[j][i] = cov[i][j];
    }
}

int main(void) {
  COMPARE(covariance(171, 131, A, C, D));
  // CHECK: ferrite: covariance:{{[0-9]+}}: original ran; failed check: size
  COMPARE(covariance(5, 3, A, C, D));
}
