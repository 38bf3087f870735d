// The bounds of the rows that Ferrite cuts a loop into are not blamed on the user.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not="end is not an affine"

void periodic(int m, int n, double *to, const double *from, const int *at) {
  // CHECK: loop cut into rows
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) to[at[j * n + i]] += from[j * n + (i + 1) % n];
}
