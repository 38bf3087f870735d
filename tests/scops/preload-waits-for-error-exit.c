// A load is not made early where the original leaves through an error block first: not for a huge
// parameter, and not in a loop that only the error ends.
//
// RUN: %same %s %trace %force -DHUGE | FileCheck %s
// RUN: %same %s %trace %force | FileCheck %s

#include "check.h"

static double table[512][512];

NOINLINE void huge(long size, int n, double (*restrict a)[512], const double *p) {
  for (int i = 0; i < n; i++) {
    if (size + i > 2000000000000L) exit(0);
    for (int j = 0; j < n; j++) a[j][i] += *p;
  }
}

NOINLINE void endless(long i, long end, double (*restrict a)[512], const double *p) {
  do {
    if (i > end) exit(0);
    for (int j = 0; j < 500; j++) a[j][i] += *p;
  } while (++i != end);
}

int main(void) {
  const double one = 1, *null = (double *)opaque(0);
  // CHECK: ferrite: huge{{.*}}: optimized version ran
  huge(opaque(7), opaque(500), table, &one);
  // CHECK: ferrite: endless{{.*}}: optimized version ran
  endless(opaque(3), opaque(300), table, &one);
  show("table", table, sizeof table);
  // CHECK: original ran; failed check: overflow
#ifdef HUGE
  huge(opaque(1L << 50), opaque(500), table, null);
#else
  endless(opaque(5), opaque(3), table, null);
#endif
  return 1;
}
