// Data says where each iteration's row is, or how long. A group runs only if its rows are apart.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

enum { N = 96, M = 9 };

NOINLINE void by_table(int n, int m, double **out, double **in) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++) {
    double state = 0;
    for (int k = 0; k < m; k++) out[i][k] = state = state / 3 + in[i][k];
  }
}

NOINLINE void by_offsets(int n, const int *offsets, double *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++) {
    double state = i;
    for (int k = offsets[i], end = offsets[i + 1]; k < end; k++) y[k] = state = state / 3 + y[k];
  }
}

// A row may hold the lengths of later ones. The table has no entry for an empty row.
NOINLINE void by_lengths(int n, const int *lengths, int **rows) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++)
    for (int k = 0, end = lengths[i], state = i; k < end; k++) rows[i][k] = state = state / 3 % 2;
}

// Each iteration adds to the same row.
NOINLINE void one_row(int n, const int *lengths, double *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: one iteration writes
  for (int i = 0; i < n; i++)
    for (int k = 0; k < lengths[i]; k++) {
      if (y[k] > 1e30) break;
      y[k] = y[k] / 3 + i;
    }
}

static double *out[N], *in[N];
static int offsets[N + 1], lengths[N], cells[N][4];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) {
    out[i] = (double *)A + i * 7 % N * M, in[i] = (double *)B + i * M;
    offsets[i + 1] = offsets[i] + i % 5;
    lengths[i] = i < N - 5 ? i % 5 : 0;
  }
  // CHECK: ferrite: by_table:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: failed check: overlap
  COMPARE(by_table(N, M, out, in));
  // CHECK: ferrite: by_offsets:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: failed check: overlap
  COMPARE(by_offsets(N, offsets, A));
  int **rows = allocate_fenced((N - 5) * sizeof *rows, FENCE_AFTER);
  for (int i = 0; i < N - 5; i++) rows[i] = cells[i];
  // CHECK: ferrite: by_lengths:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: failed check: overlap
  by_lengths(N, lengths, rows);
  show("cells", cells, sizeof cells);

  // CHECK: ferrite: by_table:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: overlap
  in[50] = out[49] + M - 1;
  COMPARE(by_table(N, M, out, in));
  // CHECK: ferrite: by_offsets:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: overlap
  offsets[50] = offsets[48];
  COMPARE(by_offsets(N, offsets, A));
  // CHECK: ferrite: by_lengths:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: overlap
  rows[86] = &lengths[N - 5], lengths[N - 5] = 1 << 30;
  by_lengths(N, lengths, rows);
  show("cells", cells, sizeof cells);
  COMPARE(one_row(N, lengths, A));
}
