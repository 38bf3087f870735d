// Fused passes keep their own loops along a row, and LLVM vectorizes each without a check of its own.
// Short rows take the original.
//
// REQUIRES: x86_64
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -march=x86-64-v3 -I %S/../support -S -emit-llvm -fno-discard-value-names %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=vector.memcheck
// IR: define internal {{.*}} @blur.ferrite
// IR-COUNT-3: {{^}}vector.body

#include "check.h"

#define PIXELS(edge)                                                                               \
  for (int y = edge; y < h - edge; y++)                                                            \
    for (int x = edge; x < w - edge; x++)                                                          \
      for (int c = 0; c < 2; c++)

NOINLINE void blur(int h, int w, const unsigned char in[restrict h][w][2],
                   unsigned char out[restrict h][w][2]) {
  unsigned short across[h][w][2], down[h][w][2];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PIXELS(1) across[y][x][c] = in[y][x - 1][c] + in[y][x + 1][c];
  PIXELS(2) down[y][x][c] = across[y - 1][x][c] + across[y + 1][x][c];
  PIXELS(3) out[y][x][c] = (down[y][x - 1][c] + down[y][x + 1][c]) >> 3;
}

int main(void) {
  static unsigned char in[400 * 400 * 2], out[400 * 400 * 2];
  for (unsigned i = 0; i < sizeof in; i++) in[i] = i * i >> 5;
  // CHECK: ferrite: {{.*}}: optimized version ran
  // CHECK: ferrite: {{.*}}: original ran
  for (int w = 400; w > 0; w -= 360) {
    blur(400 * 400 / w, w, (void *)in, (void *)out);
    show("out", out, sizeof out);
  }
}
