// A time loop that swaps two tables of rows is tiled in time, unless it also changes their entries.
//
// RUN: %same %s %force %trace | FileCheck %s --implicit-check-not="tiled in time"

#include "Inputs/rows.h"

#define INTERIOR for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++)
#define AROUND(a) (a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j])
#define SWAP(a, b) do { __typeof__(a) old = a; a = b; b = old; } while (0)

NOINLINE double **relax(int steps, int n, int m, double **a, double **b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i][j] = 0.25 * AROUND(a);
    SWAP(a, b);
  }
  return a;
}

struct grid {
  int n, m;
  double **a, **b;
};

NOINLINE void in_struct(int steps, struct grid *g) {
  int n = g->n, m = g->m;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR g->b[i][j] = 0.25 * AROUND(g->a);
    SWAP(g->a, g->b);
  }
}

NOINLINE void reordering(int steps, int n, int m, double **a, double **b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address is loaded or chosen
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i][j] = 0.25 * AROUND(a);
    SWAP(b[1], b[2]);
    SWAP(a, b);
  }
}

__attribute__((optnone)) int main(void) {
  int n = 14, m = 601;
  double **a = new_rows(n, m, FENCE_AFTER), **b = new_rows(n, m, FENCE_BEFORE);
  // CHECK-COUNT-3: ferrite: relax{{.*}}: optimized version ran
  show_rows(relax(1, n, m, a, b), n, m);
  show_rows(relax(40, n, m, a, b), n, m);
  show_rows(relax(41, n, m, a, b), n, m);
  // CHECK-NEXT: ferrite: relax{{.*}}: original ran; failed check: rows
  show_rows(relax(41, n, m, a, a), n, m);
  struct grid g = {n, m, a, b};
  // CHECK-NEXT: ferrite: in_struct{{.*}}: optimized version ran
  in_struct(41, &g);
  show_rows(g.a, n, m), show_rows(g.b, n, m);
  reordering(41, n, m, a, b);
  show_rows(a, n, m), show_rows(b, n, m);
}
