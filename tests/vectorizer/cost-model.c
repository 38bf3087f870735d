// Unforced, clear wins are taken and a clear loss is not. LLVM keeps the loops it vectorizes.
//
// RUN: %same %s %trace %disable=scops | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"
#include <math.h>

NOINLINE void mandelbrot(int n, int limit, float *time, const float *re, const float *im) {
  // CHECK: :[[#MANDELBROT:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0;
    int k = 0;
    for (; k < limit && x * x + y * y < 4; k++) {
      float next = x * x - y * y + re[i];
      y = 2 * x * y + im[i], x = next;
    }
    time[i] = k;
  }
}

NOINLINE void potential(int n, int m, float *y, const float *x, const float *source) {
  // CHECK: :[[#POTENTIAL:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++) sum += 1 / sqrtf(1 + (x[i] - source[k]) * (x[i] - source[k]));
    y[i] = sum;
  }
}

// Both loops would save nearly all the time, but the outer one leaves less.
NOINLINE void nearest(int n, int m, float *y, const float *x, const float *source) {
  // CHECK: :[[#NEAREST:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float best = 9;
    for (int k = 0; k < m; k++) {
      float t = source[k];
      for (int step = 0; step < n; step++) t = t * t * 0.25f + x[i] * 0.125f;
      if (t < best) best = t;
    }
    y[i] = best;
  }
}

NOINLINE void prefix_sums(int n, float *y) {
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: the cost model
  for (int i = 0; i < n; i++) y[i] = sum += y[i];
}

// Successive steps seldom update the same bin, so the original waits for no store.
NOINLINE void modes(int n, int m, int *mode, const unsigned char *x) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized
  for (int i = 0; i < n; i++) {
    int bins[16] = {0}, most = 0;
    for (int k = 0; k < m; k++) bins[x[i * m + k] & 15]++;
    for (int k = 0; k < 16; k++) most = bins[k] > most ? bins[k] : most;
    mode[i] = most;
  }
}

NOINLINE void scale(int n, float *y) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} vectorized
  for (int i = 0; i < n; i++) y[i] *= 3;
}

int main(void) {
  // CHECK: ferrite: mandelbrot:[[#MANDELBROT]]: optimized version ran
  COMPARE(mandelbrot(2003, 50, A, B, C));
  // CHECK: ferrite: potential:[[#POTENTIAL]]: optimized version ran
  COMPARE(potential(2003, 50, A, B, C));
  // CHECK: ferrite: nearest:[[#NEAREST]]: optimized version ran
  COMPARE(nearest(203, 5, A, B, C));
  COMPARE(prefix_sums(2003, A));
  COMPARE(scale(2003, A));
}
