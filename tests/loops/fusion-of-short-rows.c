// Nests over three dimensions take turns row by row only if the rows are long. Their guards on the
// counters need no shield, also where all lengths are constants.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -I %S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "check.h"

#define NESTS                                                                                      \
  for (int z = 1; z < d; z++)                                                                      \
    for (int y = 1; y < h; y++)                                                                    \
      for (int x = 0; x < w; x++) a[z][y][x] = u[z][y][x] * v[z][y][x];                            \
  for (int z = 0; z < d - 1; z++)                                                                  \
    for (int y = 0; y < h - 2; y++)                                                                \
      for (int x = 0; x < w; x++) b[z][y][x] = u[z][y][x] + v[z][y][x];

enum { d = 12, h = 300, w = 200 };
static double u[d][h][w], v[d][h][w], a[d][h][w], b[d][h][w];

// IR-LABEL: define internal {{.*}} @fixed.ferrite
// IR-NOT: select {{.*}} double
// IR: ret
NOINLINE void fixed(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  NESTS
}

NOINLINE void sized(int d, int h, int w, double u[d][h][w], double v[d][h][w], double a[d][h][w],
                    double b[d][h][w]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused; runs if {{.*}} and arg3 >= 128
  NESTS
}

int main(void) {
  fill(&u[0][0][0], d * h * w), fill(&v[0][0][0], d * h * w);
  // CHECK: ferrite: fixed:{{.*}} optimized version ran
  fixed();
  show("a", a, sizeof a), show("b", b, sizeof b);
  // CHECK: ferrite: sized:{{.*}} optimized version ran
  // CHECK: ferrite: sized:{{.*}} original ran; failed check: size
  for (int row = 400; row > 0; row -= opaque(360)) {
    sized(opaque(d), h * w / row, row, (void *)u, (void *)v, (void *)a, (void *)b);
    show("a", a, sizeof a), show("b", b, sizeof b);
  }
}
