// The checks follow no pointer that the loop sets before it reads it, and none that only an empty
// inner loop would follow.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// RUN: %same %s %force %trace %disable=scops -O2 | FileCheck %s

#include "../loops/Inputs/arrays.h"

struct row { double *cells; long length; };

NOINLINE void chain(int n, struct row **table, struct row *rows, struct row **current, double *y) {
  for (int i = 0; i < n; i++) {
    table[i] = rows;
    y[i] = y[i] / 3 + (*current)->cells[i];
  }
}

NOINLINE void flag(int n, int *state, const int *on, const int *shift, double *restrict y, double *x) {
  for (int i = 0; i < n; i++) {
    state[i] = 0;
    y[i] = *on ? x[(unsigned)(i + *shift)] : y[i] / 3;
  }
}

NOINLINE void filter(long n, long m, double *restrict y, const double *x, const struct row *limit) {
  for (long i = 0; i < n; i++) {
    double sum = y[i];
    for (long k = 0; k < m; k++) {
      if (i + k >= limit->length) abort();
      sum = sum * 0.5 + x[i + k];
    }
    y[i] = sum + 1;
  }
}

int main(void) {
  enum { N = 203 };
  static struct row *table[N], row = {B, 1000}, *current = &row;
  static int state[N] = {1};
  // CHECK: ferrite: chain:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(chain(N, table, &row, table, A));
  // CHECK: ferrite: chain:{{[0-9]+}}: optimized version ran
  COMPARE(chain(N, table, &row, &current, A));
  // CHECK: ferrite: flag:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(flag(N, state, state, (int *)opaque(0), A, B));
  COMPARE(filter(N, opaque(0), A, B, (struct row *)opaque(0)));
  // CHECK: ferrite: filter:{{[0-9]+}}: optimized version ran
  COMPARE(filter(N, opaque(5), A, B, &row));
}
