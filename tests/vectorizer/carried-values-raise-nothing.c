// Neither the inactive lanes of a maximum, nor a quiet comparison, nor a sum that nothing is added to
// raises `invalid`.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

static float best;

NOINLINE long greatest(long n, const float *a) {
  float most = -1;
  long where = -1;
  for (long i = 0; i < n; i++)
    if (a[i] > most) most = a[i], where = i;
  return best = most, where;
}

NOINLINE long least_odd(long n, const float *a, const int *kind) {
  float least = INFINITY;
  long where = -1;
  for (long i = 0; i < n; i++)
    if (kind[i] & 1 && isless(a[i], least)) least = a[i], where = i;
  return best = least, where;
}

NOINLINE long add_large(long n, const float *a, float sum) {
  for (long i = 0; i < n; i++)
    if (a[i] > 1e9f) sum += sqrtf(a[i]) / i;
  return best = sum, 0;
}

#define RUN(call)                                                                                  \
  do {                                                                                             \
    feclearexcept(FE_ALL_EXCEPT);                                                                  \
    long where = call;                                                                             \
    printf("%ld %d\n", where, fetestexcept(FE_INVALID)), show("best", &best, sizeof best);         \
  } while (0)

int main(void) {
  static float a[203];
  static int kind[203];
  for (int i = 0; i < 203; i += opaque(1)) a[i] = -i, kind[i] = i;
  // CHECK: ferrite: greatest:{{[0-9]+}}: optimized version ran
  for (long n = 190; n < opaque(203); n++) RUN(greatest(n, a));
  // CHECK: ferrite: add_large:{{[0-9]+}}: optimized version ran
  RUN(add_large(opaque(203), a, opaque(1)));
  // CHECK: ferrite: add_large:{{[0-9]+}}: original ran
  RUN(add_large(opaque(203), a, __builtin_nansf("")));
  a[101] = NAN;
  // CHECK: ferrite: least_odd:{{[0-9]+}}: optimized version ran
  RUN(least_odd(opaque(203), a, kind));
}
