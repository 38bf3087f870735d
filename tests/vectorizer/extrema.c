// Each lane finds a maximum of its own. The earliest of equal ones wins, as in the source, also among
// zeros of either sign. An order in which a NaN wins is not one of those, and stays a recurrence.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "check.h"
#include <math.h>

static struct { double best; long where; } found;

NOINLINE void greatest(int n, const double *x, double best) {
  int where = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{[0-9]+}} lanes [
  for (int i = 0; i < n; i++)
    if (x[i] > best) best = x[i], where = i;
  found.best = best, found.where = where;
}

NOINLINE void least_short(int n, const short *x) {
  short best = 900;
  long where = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{[0-9]+}} lanes [
  for (long i = 0; i < n; i++)
    if (x[i] < best) best = x[i], where = i;
  found.best = best, found.where = where;
}

NOINLINE void nan_wins(int n, const double *x, double best) {
  int where = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} recurrences lane by lane
  for (int i = 0; i < n; i++)
    if (!(x[i] <= best)) best = x[i], where = i;
  found.best = best, found.where = where;
}

#define RUN(call) call, show(#call, &found, sizeof found)

int main(void) {
  enum { N = 203 };
  static double x[N];
  static short s[N];
  // CHECK-DAG: ferrite: greatest:{{[0-9]+}}: optimized version ran
  // CHECK-DAG: ferrite: least_short:{{[0-9]+}}: optimized version ran
  // CHECK-DAG: ferrite: nan_wins:{{[0-9]+}}: optimized version ran
  for (int round = 0; round < opaque(40); round++) {
    for (int i = 0; i < N; i += opaque(1)) {
      int kind = abs(next_number()) % 24;
      x[i] = kind == 0 ? 0.0 : kind == 1 ? -0.0 : kind == 2 ? NAN : round % 3 - kind;
      s[i] = next_number() % 7;
    }
    RUN(greatest(N - round, x, -INFINITY)), RUN(greatest(N, x, NAN)), RUN(greatest(N, x, 0.0));
    RUN(least_short(N - round, s)), RUN(nan_wins(N - round, x, -9));
  }
}
