// Where LLVM peels or unrolls a step whose operands are all constants, it rounds that product by itself,
// and fuses the others. With a start that is not constant, it fuses all.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace %disable=scops -march=x86-64-v3 -ffp-contract=fast | FileCheck %s

#include "../loops/Inputs/arrays.h"

#define UNROLLED(name, start)                                                                      \
  NOINLINE void name(int n, int m, double *restrict y, const double *x) {                          \
    for (int i = 0; i < n; i++) {                                                                  \
      float w = start, own = x[i];                                                                 \
      for (int k = 0; k < 1 + (i & 1); k++) w = (0.59f * w + w) * own + 0.59f;                     \
      for (int k = 0; k < m; k++) w = 1 / (2 + w);                                                 \
      y[i] = w;                                                                                    \
    }                                                                                              \
  }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: LLVM rounds a multiply-add in more than one way
UNROLLED(from_constant, 0.13f)
// CHECK-DAG: :[[#DATA:@LINE+1]]:{{.*}} loop vectorized:
UNROLLED(from_data, x[i + 1])

// The SLP vectorizer packs the two sums first.
NOINLINE void packed(int n, int m, double s, double (*restrict y)[2], const double (*x)[2]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++) {
    double v[2] = {0.3 * 0.13 + 0.59 * 0.13, 0.21171}, w[2] = {0.13, 0.3}, u[2] = {0.7, 0.13};
    for (int k = 0; k < m; k++) {
      for (int c = 0; c < 2; c++) v[c] = (w[c] * w[c] + v[c] * v[c]) * 0.7;
      for (int c = 0; c < 2; c++) w[c] = (x[i][c] * s + u[c]) * 0.37;
    }
    for (int c = 0; c < 2; c++) y[i][c] = v[c] * w[c] + u[c];
  }
}

// In the first step, one product is a constant or is hoisted, so the other one is fused.
#define TWO_PRODUCTS(name, factor)                                                                 \
  NOINLINE void name(int n, int m, double s, double *restrict y, const double *x) {                \
    for (int i = 0; i < n; i++) {                                                                  \
      double w = 0.59, v = 0.13, own = x[i], total = s * 0.59;                                     \
      for (int k = 0; k < 1 + (i & 1); k++) v = w * factor + own * v, w = v * 0.37;                \
      for (int k = 0; k < m; k++) v = 1 / (total + v);                                             \
      y[i] = v;                                                                                    \
    }                                                                                              \
  }

TWO_PRODUCTS(one_folds, 0.13)
TWO_PRODUCTS(one_is_hoisted, s)

int main(void) {
  COMPARE(one_folds(203, 0, 0.43, A, B));
  COMPARE(one_is_hoisted(203, 0, 0.43, A, B));
  COMPARE(from_constant(203, 0, A, B));
  // CHECK: ferrite: from_data:[[#DATA]]: optimized version ran
  COMPARE(from_data(203, 2, A, B));
  COMPARE(packed(203, 1, 0.43, A, B));
  COMPARE(packed(203, 2, 0.43, A, B));
}
