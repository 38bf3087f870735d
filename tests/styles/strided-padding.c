// Padding tests with a stride or a dilation that is known only at run time are dropped in the
// interior. Nothing is read where they fail, and the padding may overlap the output.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=FORCED

#include "check.h"

struct layer {
  int channels, h, w, size, stride, dilation, pad;
  float *weights;
};

NOINLINE void convolve(const struct layer *l, int oh, int ow, float *out, const float *in) {
  int channels = l->channels, h = l->h, w = l->w, size = l->size;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int f = 0; f < channels; f++)
    for (int y = 0; y < oh; y++)
      for (int x = 0; x < ow; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int ky = 0; ky < size; ky++)
            for (int kx = 0; kx < size; kx++) {
              int iy = y * l->stride + ky * l->dilation - l->pad;
              int ix = x * l->stride + kx * l->dilation - l->pad;
              if (iy < 0 || iy >= h || ix < 0 || ix >= w) continue;
              sum += in[(c * h + iy) * w + ix] * l->weights[((f * channels + c) * size + ky) * size + kx];
            }
        out[(f * oh + y) * ow + x] = sum;
      }
}

// The test holds on both sides of a gap, so it has no interior.
NOINLINE void outside(const struct layer *l, float *out, const float *in) {
  int w = l->w, size = l->size, dilation = l->dilation;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address is loaded or chosen
  for (int x = 0; x < w; x++)
    for (int k = 0; k < size; k++)
      if (x - k * dilation < 3 || x - k * dilation > 9) out[x] += l->weights[k] * in[x];
}

enum { CHANNELS = 33, H = 23, W = 111, OH = 12, OW = 56 };
enum { INPUT = CHANNELS * H * W, OUTPUT = CHANNELS * OH * OW };

static float weights[CHANNELS * CHANNELS * 25];

__attribute__((optnone, noinline)) static void compare(struct layer l, enum fence side) {
  float *both = allocate_fenced((INPUT + OUTPUT) * sizeof *both, side);
  float *in = both + (side == FENCE_AFTER ? OUTPUT : 0), *out = both + (side == FENCE_AFTER ? 0 : INPUT);
  fill(both, INPUT + OUTPUT);
  convolve(&l, OH, OW, out, in);
  outside(&l, out, in);
  show("out", out, OUTPUT * sizeof *out);
}

int main(void) {
  fill(weights, sizeof weights / sizeof *weights);
  // CHECK: ferrite: convolve:{{[0-9]+}}: optimized version ran
  // FORCED-COUNT-4: ferrite: convolve:{{[0-9]+}}: optimized version ran
  compare((struct layer){CHANNELS, H, W, 3, 2, 1, 1, weights}, FENCE_BEFORE);
  compare((struct layer){CHANNELS, H, W, 3, 2, 1, 1, weights}, FENCE_AFTER);
  compare((struct layer){CHANNELS, H, W, 4, 3, 2, 5, weights}, FENCE_AFTER);
  compare((struct layer){CHANNELS, H, W, 5, 1, -2, -3, weights}, FENCE_BEFORE);
  // FORCED-COUNT-2: ferrite: convolve:{{[0-9]+}}: original ran; failed check: overflow
  compare((struct layer){CHANNELS, H, W, 3, 0, 1, 1, weights}, FENCE_BEFORE);
  compare((struct layer){CHANNELS, H, W, 3, -1, 1, -20, weights}, FENCE_AFTER);
  // No test passes, so the layer need not have weights.
  struct layer *cut = allocate_fenced(7 * sizeof(int) + 4, FENCE_AFTER);
  cut->channels = CHANNELS, cut->h = H, cut->w = W, cut->size = 3;
  cut->stride = 2, cut->dilation = 1, cut->pad = 1000;
  static float out[OUTPUT];
  // FORCED: ferrite: convolve:{{[0-9]+}}: original ran; failed check: preload
  convolve(cut, OH, OW, out, weights);
  show("out", out, sizeof out);
}
