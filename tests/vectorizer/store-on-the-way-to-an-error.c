// LLVM moves an inner loop's store to its exits, and one of those leaves the loop around it too.
// That loop is refused with a remark.
//
// RUN: %ferrite -O3 %force %disable=scops -Rpass-missed=ferrite-loops -c %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="internal error"

#include <math.h>
#include <stddef.h>

struct world {
  size_t n, m;
  const float *x, *a, *b;
  float *y;
};

float search(struct world *w, size_t i, size_t q, float first, float guess) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: its number of iterations is not known
  for (int step = 0; fabsf(guess - w->x[i]) > 0.01f && step++ < 16;) {
    guess = (guess + w->x[i]) * 0.5f;
    if (guess >= first)
      for (int k = q; k < w->m; k += 2) {
        w->y[i] += guess;
        w->y[i] = w->x[i] * first;
        if (w->a[i * w->m + k] < w->b[k * w->n + i]) return guess;
      }
  }
  return guess;
}
