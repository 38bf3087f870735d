// Short loops inside a row are unrolled, so that LLVM vectorizes the row as it does in the source.
//
// REQUIRES: x86_64
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -march=x86-64-v3 %disable=dispatch -I %S/../support -S -emit-llvm -fno-discard-value-names %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR
// IR: define internal {{.*}} @guided.ferrite
// IR-COUNT-3: {{^}}vector.body

#define ELEMENT float
#define CAPACITY (400 * 400)
#include "Inputs/arrays.h"

#define PIXELS(edge)                                                                               \
  for (int y = edge; y < h - edge; y++)                                                            \
    for (int x = edge; x < w - edge; x++)
#define WINDOW                                                                                     \
  for (int v = y - 2; v <= y + 2; v++)                                                             \
    for (int u = x - 2; u <= x + 2; u++)

NOINLINE void guided(int h, int w, const float p[restrict h][w], const float q[restrict h][w],
                       float out[restrict h][w]) {
  float slope[h][w], offset[h][w], mean_slope[h][w], mean_offset[h][w];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PIXELS(2) {
    float sp = 0, sq = 0, spp = 0, spq = 0;
    WINDOW sp += p[v][u], sq += q[v][u], spp += p[v][u] * p[v][u], spq += p[v][u] * q[v][u];
    slope[y][x] = (spq - sp * sq) / (spp + sp * sp + 1);
    offset[y][x] = sq - slope[y][x] * sp;
  }
  PIXELS(4) {
    float a = 0, b = 0;
    WINDOW a += slope[v][u], b += offset[v][u];
    mean_slope[y][x] = a, mean_offset[y][x] = b;
  }
  PIXELS(4) out[y][x] = mean_slope[y][x] * p[y][x] + mean_offset[y][x];
}

int main(void) {
  // CHECK: ferrite: guided:{{[0-9]+}}: optimized version ran
  COMPARE(guided(397, 401, A, B, C));
}
