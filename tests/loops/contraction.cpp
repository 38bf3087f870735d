// Three passes through two temporaries run as one, with a few rows of each. A temporary stays whole if
// anything else may read it.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native
// RUN: %ferrite -O3 -mllvm -ferrite-dump -I %S/../support -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROWS
// ROWS: in {{.*}}on_stack
// ROWS-COUNT-2: = scratch(64*floor(12*c200{{[0-9]}} + 63, 64))

#include "check.h"
#include <vector>

#pragma clang diagnostic ignored "-Wvla-cxx-extension"
#define ROWS(edge) for (int y = edge; y < h - edge; y++) for (int x = edge; x < w - edge; x++)
#define AT(array, dy, dx) array[(y + dy) * w + x + dx]
#define PASSES(first)                                                                              \
  ROWS(first) AT(t, 0, 0) = AT(in, 0, 0) * 3;                                                      \
  ROWS(1) AT(u, 0, 0) = AT(t, -1, 0) + AT(t, 0, 1) + AT(t, 1, 0);                                  \
  ROWS(2) AT(out, 0, 0) = AT(u, -1, 0) - AT(u, 0, -1) * AT(u, 1, 0);

NOINLINE void on_stack(int h, int w, const float *in, float *out) {
  float t[h * w], u[h * w];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PASSES(0)
}

NOINLINE void on_heap(int h, int w, const float *in, float *out) {
  float *t = (float *)malloc(sizeof(float) * h * w), *u = new float[h * w];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PASSES(0)
  free(t);
  delete[] u;
}

NOINLINE void in_vectors(int h, int w, const float *in, float *out) {
  std::vector<float> t(h * w), u(h * w);
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PASSES(0)
}

NOINLINE void in_statics(int h, int w, const float *in, float *out) {
  static float t[500 * 500], u[500 * 500];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused, temporary array contracted
  PASSES(0)
}

// CHECK: :[[@LINE+3]]:{{.*}} optimized: loops fused{{;| \[}}
NOINLINE float read_later(int h, int w, const float *in, float *out) {
  std::vector<float> t(h * w + 1), u(h * w + 1);
  PASSES(0)
  return t[h * w / 2] + u[h * w / 2];
}

// The edge of t has what a call with another width left there.
// CHECK: :[[@LINE+3]]:{{.*}} optimized: loops fused{{;| \[}}
NOINLINE void read_by_next_call(int h, int w, const float *in, float *out, float *u) {
  static float t[500 * 500];
  PASSES(1)
}

int main() {
  // CHECK: ferrite: {{.*}}on_stack{{.*}}: optimized version ran
  // CHECK: ferrite: {{.*}}on_heap{{.*}}: optimized version ran
  // CHECK: ferrite: {{.*}}in_vectors{{.*}}: optimized version ran
  // CHECK: ferrite: {{.*}}in_statics{{.*}}: optimized version ran
  // CHECK: ferrite: {{.*}}read_by_next_call{{.*}}: optimized version ran
  static float in[500 * 500], out[500 * 500], spare[500 * 500];
  for (int n = 499; n > 0; n -= n > 7 ? 123 : 1) {
    fill(in, 500 * 500);
    for (auto passes : {on_stack, on_heap, in_vectors, in_statics}) {
      fill(out, 500 * 500);
      passes(n, n + 1, in, out);
      show("out", out, sizeof out);
    }
    printf("%a\n", read_later(n, n + 1, in, out));
    read_by_next_call(n, n + 1, in, out, spare);
    show("out", out, sizeof out);
  }
}
