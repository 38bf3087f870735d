// In a table of two rows, only the step from the cell on the left is a recurrence.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "check.h"

static int min(int a, int b) { return a < b ? a : b; }

NOINLINE int distance(int n, int m, const char *s, const char *t, int *above, int *row) {
  for (int i = 1; i <= n; i++) {
    row[0] = i;
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}recurrences lane by lane
    for (int j = 1; j <= m; j++)
      row[j] = min(min(above[j], row[j - 1]) + 1, above[j - 1] + (s[i - 1] != t[j - 1]));
    int *spare = above;
    above = row, row = spare;
  }
  return above[m];
}

int main(void) {
  enum { N = 9, M = 203 };
  static char s[N], t[M];
  static int rows[2][M + 1];
  for (int i = 0; i < N; i++) s[i] = next_number() & 3;
  for (int j = 0; j < M; j++) t[j] = next_number() & 3, rows[0][j + 1] = j + 1;
  // CHECK-COUNT-9: ferrite: distance:{{[0-9]+}}: optimized version ran
  printf("%d\n", distance(N, M, s, t, rows[0], rows[1])), show("rows", rows, sizeof rows);
  // CHECK: ferrite: distance:{{[0-9]+}}: original ran; failed check: overlap
  printf("%d\n", distance(1, M, s, t, rows[0], rows[0])), show("rows", rows, sizeof rows);
}
