// A large mask is taken to change nothing, and the original runs where it does.
//
// RUN: %same %s %force %trace | FileCheck %s
// CHECK: optimized version ran
// CHECK: original ran; failed check: overflow

#include "check.h"

NOINLINE void read_ring(int n, int head, const float *ring, float *out) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) out[i * n + j] = ring[(head + i * 100 + j) & 4095];
}

int main(void) {
  static float ring[4096], out[400];
  fill(ring, 4096);
  for (int head = 4096 - 1920; head < 4096 - 1918; head++) {
    read_ring(opaque(20), head, ring, out);
    show("out", out, sizeof out);
  }
}
