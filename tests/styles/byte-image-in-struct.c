// A store of a byte might change the struct that describes the image. Once a check rules that out,
// the loops vectorize in the order that they have.
//
// RUN: %same %s %trace %disable=vectorizer | FileCheck %s

#include "check.h"

struct image {
  int width, height;
  uint8_t *pixels;
};

NOINLINE void darken(struct image *out, const struct image *in) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}cleared for the vectorizer
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++)
      out->pixels[y * out->width + x] = in->pixels[y * in->width + x] * 3 / 4;
}

enum { H = 131, W = 203 };
static uint8_t pixels[2 * H * W];

static void compare(int offset) {
  struct image in = {W, H, pixels}, out = {W, H, pixels + offset};
  fill(pixels, sizeof pixels);
  darken(&out, &in);
  show("pixels", pixels, sizeof pixels);
}

int main(void) {
  // CHECK: ferrite: {{.*}}darken{{.*}}: optimized version ran
  compare(H * W);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(1);
}
