// A table becomes a constant only after LLVM has unrolled. So a short loop over it is still vectorized.
//
// REQUIRES: x86_64
// RUN: %ferrite -O3 -march=x86-64-v3 -S -emit-llvm %s -o %t.ll -Rpass=ferrite -mllvm -print-changed=quiet \
// RUN:   2>&1 | FileCheck %s
//
// CHECK: After LoopRotatePass
// CHECK: became a constant global

double weigh(const double *x, int row) {
  double signs[4][8];
  signs[0][0] = 1, signs[0][1] = -1, signs[1][0] = -1, signs[1][1] = 2;
  signs[2][0] = 3, signs[2][1] = -1, signs[3][0] = -4, signs[3][1] = 1;
  double sum = 0;
  for (int i = 0; i < row; i++) sum += signs[i & 3][0] * x[i] + signs[i & 3][1];
  return sum;
}
