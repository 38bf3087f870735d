// A scratch row gets 96 copies, unless those would take more than 8 MiB.
//
// RUN: %same %s %trace | FileCheck %s
//
// CHECK: nest optimized: temporary array expanded
// CHECK: envelope{{.*}}: optimized version ran
// CHECK: envelope{{.*}}: original ran; failed check: allocation

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
// The upper envelope of some splines, at n points.
__attribute__((noinline)) void envelope(long curves, long n, long knots, float *top, float *y, const float *w, const float *knot, const float *x) {
  for (long c = 0; c < curves; c++) {
    for (long i = 0; i < n; i++) {
      y[i] = 0;
      for (long k = 0; k < knots; k++) y[i] += w[c * knots + k] * fabsf(x[i] - knot[k]);
    }
    for (long i = 0; i < n; i++) top[i] = y[i] > top[i] ? y[i] : top[i];
  }
}
float w[96 * 64], knot[64];
int main(void) {
  volatile long curves = 96, n = 500000, knots = 64;
  float *top = calloc(n, 4), *y = calloc(n, 4), *x = calloc(n, 4);
  for (long i = 0; i < curves * knots; i++) w[i] = drand48(), knot[i % knots] = drand48();
  for (long i = 0; i < n; i++) x[i] = drand48();
  envelope(curves, n / 100, knots, top, y, w, knot, x);
  envelope(curves, n, knots, top, y, w, knot, x);
  struct rusage use;
  getrusage(RUSAGE_SELF, &use);
  printf("%a, peak memory %s 100 MiB\n", top[n / 2], use.ru_maxrss < 100 << 10 ? "under" : "over");
}
