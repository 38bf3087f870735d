// Empty, odd and tile-sized products run the new code on arrays flush against unmapped pages.
//
// RUN: %same %s %trace %force -DELEMENT=double | FileCheck %s --implicit-check-not="original ran"
// RUN: %same %s %trace %force -DELEMENT=float | FileCheck %s --implicit-check-not="original ran"

#include "check.h"

NOINLINE void product(long n, long m, long d, ELEMENT *restrict c, ELEMENT *a, ELEMENT *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel with 2 packed operands
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < d; k++) c[i * m + j] += a[i * d + k] * b[k * m + j];
}

static ELEMENT *matrix(long count, enum fence side) {
  ELEMENT *data = allocate_fenced(count * sizeof *data, side);
  fill(data, count);
  return data;
}

static NOINLINE void run(long n, long m, long d) {
  for (enum fence side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
    ELEMENT *c = matrix(n * m, side);
    product(n, m, d, c, matrix(n * d, side), matrix(d * m, side));
    show("c", c, n * m * sizeof *c);
  }
}

int main(void) {
  static const long sizes[] = {0,  1,  2,  3,  5,   6,   7,   8,   9,   15,  16,  17,  23,  24,  25,
                               31, 32, 33, 47, 48,  49,  63,  64,  65,  127, 128, 129, 255, 256, 257,
                               511, 512, 513, 1023, 1024, 1025, 2049};
  // CHECK-COUNT-216: ferrite: product:{{[0-9]+}}: optimized version ran
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    run(sizes[i], 19, 11), run(13, sizes[i], 11), run(13, 19, sizes[i]);
}
