// A group that gives up takes back each store that the original could see.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"

NOINLINE void update(long n, long m, int *out, const int *in, const short *index, float *restrict row,
                     const float *restrict x, float *restrict y) {
  for (long i = 0; i < n; i++) {
    out[index[i]] = in[i] + 1;
    float sum = in[i + 1];
    for (long k = 0; k < m; k++)
      if (x[i + k] > 0) row[k] = x[i + k] * sum;
    for (long k = 0; k < m; k++) sum = sum * 0.5f + row[k];
    y[i] = sum;
  }
}

int main(void) {
  static int counts[101];
  static short index[100];
  static float row[8], x[200], y[100];
  for (int i = 0; i < 100; i += opaque(1)) index[i] = i, x[i] = i == 43 ? -1 : 1;
  // CHECK: ferrite: update:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: update:{{[0-9]+}}: original ran; failed check: scratch
  update(64, opaque(5), counts, counts, index, row, x, y);
  show("counts", counts, sizeof counts), show("y", y, sizeof y);
}
