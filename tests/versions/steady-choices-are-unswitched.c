// Tests on data that the innermost loop does not change are made outside it, so its arms run in vectors.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -march=x86-64-v3 -I %S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// REQUIRES: x86_64

#include "check.h"

// IR-LABEL: define {{.*}} @mix.ferrite
// IR: <8 x float>
NOINLINE void mix(int channels, int n, float *out, float in[channels][n], float *gain, int *is_on) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int t = 0; t < n; t++)
    for (int c = 0; c < channels; c++)
      if (is_on[c] && gain[c] != 0) out[t] += gain[c] * in[c][t];
}

int main(void) {
  enum { CHANNELS = 24, N = 20011 };
  static float in[CHANNELS * N], out[N], gain[CHANNELS];
  static int is_on[CHANNELS];
  fill(in, CHANNELS * N), fill(gain, CHANNELS);
  for (int c = 0; c < CHANNELS; c++) is_on[c] = c % 3;
  // The row of a channel that is off would spoil every sum.
  for (int t = 0; t < N; t++) in[3 * N + t] = in[4 * N + t] = __builtin_inff();
  gain[4] = 0;
  // CHECK: ferrite: mix:{{[0-9]+}}: optimized version ran
  mix(opaque(CHANNELS), opaque(N), out, (void *)in, gain, is_on);
  show("out", out, sizeof out);
}
