// A nest that walks down columns is tiled, unless a lane carries something from step to step.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// RUN: %same %s %force %disable=scops,tiling | FileCheck %s --check-prefix=OFF
// OFF-NOT: loops tiled

#include "../loops/Inputs/arrays.h"

NOINLINE void upwind(int w, int h, double *y, const double *x, const double *wind) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} loops tiled
  for (int j = 0; j < w; j++)
    for (int i = 1; i < h - 1; i++) {
      int from = wind[i * w + j] > 0 ? i - 1 : i + 1;
      y[i * w + j] += i * x[from * w + j];
    }
}

NOINLINE void sums(int w, int h, double *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} inner loop [
  for (int j = 0; j < w; j++) {
    double sum = 0;
    for (int i = 0; i < h; i++) y[i * w + j] = sum += y[i * w + j];
  }
}

NOINLINE void normalize(int w, int h, double *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} inner loop [
  for (int j = 0; j < w; j++) {
    double first = y[j] + 2;
    for (int i = 0; i < h; i++) y[i * w + j] /= first;
  }
}

int main(void) {
  // CHECK: ferrite: upwind:{{[0-9]+}}: optimized version ran
  for (int h = 3; h < opaque(14); h++) COMPARE(upwind(opaque(190 + h), h, A, B, C));
  // CHECK: ferrite: sums:{{[0-9]+}}: optimized version ran
  COMPARE(sums(opaque(199), opaque(23), A));
  // CHECK: ferrite: normalize:{{[0-9]+}}: optimized version ran
  COMPARE(normalize(opaque(199), opaque(23), A));
}
