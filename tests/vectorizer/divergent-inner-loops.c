// Each lane leaves an inner loop when its own iteration would, and keeps the values it had then.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void converge(int n, double *root, double *steps, const double *x) {
  // CHECK: :[[#CONVERGE:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) {
    double square = 1 + 1000 * x[i] * x[i], r = square;
    int count = 0;
    while (r * r - square > 1e-9) r = 0.5 * (r + square / r), count++;
    root[i] = r, steps[i] = count;
  }
}

NOINLINE void skip_and_stop(int n, int m, double *y, const double *x, const double *w) {
  // CHECK: :[[#SKIP_AND_STOP:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    int k;
    for (k = 0; k < m; k++) {
      if (w[k] < x[i]) continue;
      sum += w[k] - x[i];
      if (sum > 4) break;
    }
    y[i] = sum + k;
  }
}

static int escape_time(double re, double im, int limit) {
  double x = 0, y = 0;
  for (int k = 0; k < limit; k++) {
    if (x * x + y * y > 4) return k;
    double next = x * x - y * y + re;
    y = 2 * x * y + im, x = next;
  }
  return -1;
}

NOINLINE void mandelbrot(int n, int limit, double *time, const double *re, const double *im) {
  // CHECK: :[[#MANDELBROT:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) time[i] = escape_time(re[i], im[i], limit);
}

NOINLINE void doubling(int n, double *y, const double *x) {
  // CHECK: :[[#DOUBLING:@LINE+1]]:{{.*}} loop vectorized: {{.*}}2 inner loops
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int parts = 1; parts < 50 * x[i]; parts *= 2)
      for (int k = 0; k < parts; k++) sum = 0.5 * sum + k * x[i];
    y[i] = sum;
  }
}

// Here it is the outer loop that ends on data.
NOINLINE void stop_outer(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized:
  for (int i = 0; i < n; i++) {
    if (x[i] > 0.99) break;
    y[i] = 1 / x[i];
  }
}

int main(void) {
  // CHECK: ferrite: converge:[[#CONVERGE]]: optimized version ran
  COMPARE(converge(203, A, B, C));
  // CHECK: ferrite: skip_and_stop:[[#SKIP_AND_STOP]]: optimized version ran
  COMPARE(skip_and_stop(203, 40, A, B, C));
  // CHECK: ferrite: mandelbrot:[[#MANDELBROT]]: optimized version ran
  COMPARE(mandelbrot(203, 50, A, B, C));
  // CHECK: ferrite: doubling:[[#DOUBLING]]: optimized version ran
  COMPARE(doubling(203, A, B));
  COMPARE(stop_outer(203, A, B));
}
