// A tiled transpose stays inside its arrays at sizes on both sides of a tile's.
//
// RUN: %same %s %trace %force | FileCheck %s

#include "check.h"

NOINLINE void transpose(long n, long m, double *restrict to, const double *from) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops tiled
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) to[j * n + i] = from[i * m + j];
}

static NOINLINE void run(long n, long m) {
  for (enum fence side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
    size_t bytes = n * m * sizeof(double);
    double *from = allocate_fenced(bytes, side), *to = allocate_fenced(bytes, side);
    fill(from, n * m);
    transpose(n, m, to, from);
    show("to", to, bytes);
  }
}

int main(void) {
  static const long sizes[] = {0, 1, 7, 8, 9, 31, 32, 33, 511, 512, 513, 1025};
  // CHECK-COUNT-44: ferrite: transpose:{{[0-9]+}}: optimized version ran
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) run(sizes[i], 11), run(11, sizes[i]);
}
