// With traps on, the original runs.
//
// REQUIRES: x86_64
// RUN: %same %s %trace | FileCheck %s
//
// CHECK: nest optimized: {{.*}}register kernel
// CHECK: chi2{{.*}}: optimized version ran
// CHECK: chi2{{.*}}: original ran; failed check: traps

#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void chi2(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++) {
        double d = a[i * n + k] - b[j * n + k];
        s += d * d / (a[i * n + k] + b[j * n + k]);
      }
      c[i * n + j] = s;
    }
}
int main(void) {
  volatile int size = 101;
  int n = size;
  double *a = malloc(8 * n * n), *b = malloc(8 * n * n), *c = malloc(8 * n * n), sum = 0;
  for (int i = 0; i < n * n; i++) a[i] = 1 + drand48(), b[i] = 1 + drand48();
  chi2(n, c, a, b);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  chi2(n, c, a, b);
  for (int i = 0; i < n * n; i++) sum += c[i];
  printf("%a\n", sum);
}
