// At a clamped edge, a register tile loads each arm of the subscript as one vector, and nothing beyond
// the row.
//
// RUN: %same %s %force %trace -march=native | FileCheck %s
// RUN: %same %s %force %trace -march=native -DPIXEL=char | FileCheck %s
// RUN: %ferrite -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -DKERNELS_ONLY -S -emit-llvm -o - %s \
// RUN:   | FileCheck %s --check-prefix=IR

#ifndef PIXEL
#define PIXEL float
#endif

static int clamp(int x, int last) { return x < 0 ? 0 : x > last ? last : x; }
static int backwards(int x, int last) { return last - clamp(x, last); }

#define FILTER(name, edge)                                                                         \
  __attribute__((noinline)) void name(int h, int w, int r, float *restrict y, const PIXEL *x,      \
                                      const float *taps) {                                         \
    for (int i = 0; i < h; i++)                                                                    \
      for (int j = 0; j < w; j++) {                                                                \
        float sum = 0;                                                                             \
        for (int k = -r; k <= r; k++) sum += taps[k + r] * x[i * w + edge(j + k, w - 1)];          \
        y[i * w + j] = sum;                                                                        \
      }                                                                                            \
  }

// CHECK-DAG: :[[@LINE+3]]:{{.*}} nest optimized: {{.*}}register kernel
// IR-LABEL: define internal {{.*}} @repeating.ferrite
// IR-NOT: insertelement <8 x float> {{.*}}, i64 7
FILTER(repeating, clamp)

// This arm runs backwards, so its lanes are loaded one by one.
// CHECK-DAG: :[[@LINE+3]]:{{.*}} nest optimized: {{.*}}register kernel
// IR-LABEL: define internal {{.*}} @mirroring.ferrite
// IR: insertelement <8 x float> {{.*}}, i64 7
FILTER(mirroring, backwards)

#ifndef KERNELS_ONLY
#include "check.h"

int main(void) {
  enum { H = 5, TAPS = 141 };
  float taps[TAPS];
  fill(taps, TAPS);
  // CHECK-DAG: ferrite: repeating:{{[0-9]+}}: optimized version ran
  // CHECK-DAG: ferrite: mirroring:{{[0-9]+}}: optimized version ran
  for (int w = 1; w < 200; w += w < 18 ? 1 : 23)
    for (int r = 0; 2 * r < TAPS; r += r < 4 ? 1 : 33)
      for (enum fence side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
        PIXEL *x = allocate_fenced(H * w * sizeof *x, side);
        float y[H * w];
        fill(x, H * w);
        repeating(H, w, r, y, x, taps);
        show("repeating", y, sizeof y);
        mirroring(H, w, r, y, x, taps);
        show("mirroring", y, sizeof y);
      }
}
#endif
