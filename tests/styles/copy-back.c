// A time loop that copies back with `memcpy`, whole or row by row, is tiled in time. A copy that is
// no whole number of rows stays a call, and so does a `memmove` within one array.
//
// RUN: %same %s %force %trace | FileCheck %s --implicit-check-not="tiled in time"

#include <string.h>

#define CAPACITY (14 * 601)
#include "../loops/Inputs/arrays.h"

#define INTERIOR for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++)
#define AROUND(a) (a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j])

NOINLINE void whole(int steps, int n, int m, double *a, double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    memcpy(a, b, sizeof *a * n * m);
  }
}

NOINLINE void by_rows(int steps, int n, int m, double *a, double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    memset(b, 0, n * m * sizeof *b);
    INTERIOR b[i * m + j] += 0.25 * AROUND(a);
    for (int i = 1; i < n - 1; i++) memmove(&a[i * m + 1], &b[i * m + 1], (m - 2) * sizeof *a);
  }
}

NOINLINE void any_length(int steps, int n, int m, double *a, double *b, size_t bytes) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    memmove(a, b, bytes);
  }
}

NOINLINE void ragged(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    memcpy(a, b, sizeof *a * n * m - 12);
  }
}

NOINLINE void shifting(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] += AROUND(a);
    memmove(a + m, a, sizeof *a * (n - 1) * m);
  }
}

int main(void) {
  int steps = opaque(71), n = opaque(14), m = opaque(601);
  // CHECK: ferrite: whole{{.*}}: optimized version ran
  COMPARE(whole(steps, n, m, A, B));
  // Two negative sizes make a positive length.
  // CHECK-NEXT: ferrite: whole{{.*}}: original ran; failed check: overflow
  COMPARE(whole(steps, -n, -m, A, B));
  // CHECK: ferrite: by_rows{{.*}}: optimized version ran
  COMPARE(by_rows(steps, n, m, A, B));
  // CHECK-NEXT: ferrite: by_rows{{.*}}: original ran; failed check: overlap
  COMPARE(by_rows(steps, n, m, A, (double *)A));
  // CHECK: ferrite: any_length{{.*}}: optimized version ran
  COMPARE(any_length(steps, n, m, A, B, 8 * (n - 2) * m));
  // CHECK-NEXT: ferrite: any_length{{.*}}: original ran; failed check: overflow
  COMPARE(any_length(steps, n, m, A, B, 8 * (n - 2) * m - 8));
  COMPARE(ragged(steps, n, m, A, B));
  COMPARE(shifting(steps, n, m, A, B));
}
