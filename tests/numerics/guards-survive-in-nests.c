// Operations behind `||`, and behind a `break`, raise nothing where the source skips them.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force -march=x86-64 | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 64 };
static unsigned short counts[N], marks[N];
static float limits[N];
static long sums[N];

NOINLINE void either(int n) {
  for (int i = 0; i < n; i++)
    if (counts[i] == 0 || 1000.0f / counts[i] > 50) marks[i] = i;
}

NOINLINE void before_break(int n, const float *restrict limit) {
  for (int i = 0; i < n; i++) {
    long sum = sums[i];
    for (int k = 0; k < i; k++) {
      if (sum < 1) sum += sum;
      if (!(limit[i] > -0x1p63f && limit[i] < 0x1p63f)) break;
      sum += (long)limit[i];
    }
    sums[i] = sum;
  }
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) counts[i] = i % 5 * 10, limits[i] = i % 4 ? i : 0x1p100f;
  // CHECK: ferrite: either:{{[0-9]+}}: optimized version ran
  either(N);
  // CHECK: ferrite: before_break:{{[0-9]+}}: optimized version ran
  before_break(N, limits);
  // CHECK: raised: 0
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_INVALID | FE_DIVBYZERO));
  show("marks", marks, sizeof marks);
  show("sums", sums, sizeof sums);
}
