// A row that each iteration writes before it reads is private, wherever it lives. After the loop it
// holds what the last iteration left.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

// A forward sweep into the row, and a backward sweep out of it.
#define SWEEPS(row, written, read)                                                                 \
  double carried = 0;                                                                              \
  for (int k = 0; k < written; k++) row[k] = carried = 0.5 * carried + a[i][k];                    \
  for (int k = read - 1; k >= 0; k--) a[i][k] = carried = row[k] - 0.25 * carried

NOINLINE void local(int n, int m, double a[n][m]) {
  double row[64];
  // CHECK: :[[#LOCAL:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    SWEEPS(row, m, m);
  }
}

NOINLINE void allocated(int n, int m, double a[n][m]) {
  double *row = malloc(m * sizeof *row);
  // CHECK: :[[#ALLOCATED:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    SWEEPS(row, m, m);
  }
  show("row", row, m * sizeof *row);
  free(row);
}

NOINLINE void passed_in(int n, int m, double a[n][m], double *row, int written) {
  // CHECK: :[[#PASSED_IN:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    SWEEPS(row, written, m);
  }
}

// Data decides which elements are written and which are read. Each ends with the value from the
// last iteration that wrote it.
NOINLINE void partly(int n, int m, double a[n][m], double *row, const double *above) {
  // CHECK: :[[#PARTLY:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    double carried = 0;
    for (int k = 0; k < m; k++)
      if (a[i][k] > above[i]) row[k] = a[i][k] / 3;
    for (int k = m - 1; k >= 0; k--)
      if (a[i][k] > 0) a[i][k] = carried = row[k] - 0.25 * carried;
  }
}

NOINLINE void read_first(int n, int m, double a[n][m], double *row) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}private array
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++) a[i][k] = row[k] = 0.5 * row[k] + a[i][k];
}

int main(void) {
  enum { N = 203, M = 13 };
  // CHECK: ferrite: local:[[#LOCAL]]: optimized version ran
  // CHECK-NOT: ferrite: local:[[#LOCAL]]: original ran
  COMPARE(local(N, M, A));
  // CHECK: ferrite: allocated:[[#ALLOCATED]]: optimized version ran
  // CHECK-NOT: ferrite: allocated:[[#ALLOCATED]]: original ran
  COMPARE(allocated(N, M, A));
  // CHECK: ferrite: passed_in:[[#PASSED_IN]]: optimized version ran
  // CHECK-NOT: ferrite: passed_in:[[#PASSED_IN]]: original ran
  COMPARE(passed_in(N, M, A, B, M));

  static double above[N];
  // CHECK: ferrite: partly:[[#PARTLY]]: optimized version ran
  // CHECK-NOT: ferrite: partly:[[#PARTLY]]: original ran
  COMPARE(partly(N, M, A, B, above));
  // One iteration reads what earlier ones wrote. Its group is taken back.
  above[150] = 1;
  // CHECK: ferrite: partly:[[#PARTLY]]: optimized version ran
  // CHECK: ferrite: partly:[[#PARTLY]]: original ran; failed check: scratch
  COMPARE(partly(N, M, A, B, above));
  // The last element is read, but never written.
  COMPARE(passed_in(N, M, A, B, M - 1));
  // CHECK: ferrite: passed_in:[[#PASSED_IN]]: original ran; failed check: overlap
  COMPARE(passed_in(N, M, A, (double *)A + 5 * M, M));
  COMPARE(read_first(N, M, A, B));
}
