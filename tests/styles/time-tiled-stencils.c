// Stencils are tiled in time, whether they swap pointers or sweep back. One that updates in place
// depends on its own sweep, and is not. Nor is one whose steps also copy bytes.
//
// RUN: %same %s %force %trace | FileCheck %s --implicit-check-not="tiled in time"

#define CAPACITY (14 * 601)
#include "../loops/Inputs/arrays.h"
#include <string.h>

#define INTERIOR for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++)
#define AROUND(a) (a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j])

NOINLINE void swapped(int steps, int n, int m, double *a, double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    double *old = a;
    a = b;
    b = old;
  }
}

NOINLINE void two_sweeps(int steps, int n, int m, double *a, double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    INTERIOR a[i * m + j] = 0.25 * AROUND(b);
  }
}

NOINLINE void rotated(int steps, int n, int m, double *past, double *now, double *next) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR next[i * m + j] = 0.5 * AROUND(now) - past[i * m + j];
    double *old = past;
    past = now;
    now = next;
    next = old;
  }
}

NOINLINE void seidel(int steps, int n, int m, double *a) {
  for (int t = 0; t < steps; t++) INTERIOR a[i * m + j] = 0.25 * AROUND(a);
}

NOINLINE void ghost_row(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    INTERIOR a[i * m + j] = 0.25 * AROUND(b);
    memmove(a, a + (n - 2) * m, m * sizeof *a);
  }
}

NOINLINE void snapshot(int steps, int n, int m, double *a, double *b, double *log) {
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    INTERIOR a[i * m + j] = 0.25 * AROUND(b);
    memcpy(log + 4 * t, a + m + 1, 4 * sizeof *a);
  }
}

int main(void) {
  int steps = opaque(71), n = opaque(14), m = opaque(601);
  // CHECK: ferrite: {{.*}}swapped{{.*}}: optimized version ran
  COMPARE(swapped(steps, n, m, A, B));
  // CHECK-NEXT: original ran; failed check: rows
  COMPARE(swapped(steps, n, m, A, A));
  // CHECK-NEXT: original ran; failed check: rows
  COMPARE(swapped(steps, n, m, A, (double *)A + 3 * m + 5));
  // CHECK: ferrite: {{.*}}two_sweeps{{.*}}: optimized version ran
  COMPARE(two_sweeps(steps, n, m, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(two_sweeps(steps, n, m, A, A));
  // CHECK: ferrite: {{.*}}rotated{{.*}}: optimized version ran
  COMPARE(rotated(steps, n, m, A, B, C));
  // CHECK-NEXT: original ran; failed check: rows
  COMPARE(rotated(steps, n, m, A, B, B));
  COMPARE(seidel(steps, n, m, A));
  COMPARE(ghost_row(steps, n, m, A, B));
  COMPARE(snapshot(steps, n, m, A, B, C));
}
