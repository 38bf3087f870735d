// The covariance of m variables over n samples, which are centred in place.
// Group: products
#include "driver.h"

KERNEL void covariance(int n, int m, double cov[m][m], double mean[m], double samples[n][m]) {
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += samples[i][j];
    mean[j] = sum / n;
  }

  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      samples[i][j] -= mean[j];

  for (int i = 0; i < m; i++)
    for (int j = i; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += samples[k][i] * samples[k][j];
      cov[i][j] = sum / (n - 1);
      cov[j][i] = cov[i][j];
    }
}

void benchmark(void) {
  int n = SIZE(1009), m = SIZE(997);
  void *samples = new_output(F64, n, m), *mean = new_output(F64, 1, m);
  void *cov = new_output(F64, m, m);
  TIME(covariance(n, m, cov, mean, samples));
}
