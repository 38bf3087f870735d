// Lanes walk lists of different lengths, empty ones included.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void sparse(int n, double *y, const int *start, const int *column, const double *value,
                     const double *x) {
  // CHECK: :[[#SPARSE:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

NOINLINE void chains(int n, double *y, const int *head, const int *next, const double *value) {
  // CHECK: :[[#CHAINS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = head[i]; k >= 0; k = next[k]) sum += value[k];
    y[i] = sum;
  }
}

int main(void) {
  enum { N = 203, LONGEST = 11 };
  static int start[N + 1], column[N * LONGEST], next[N * LONGEST];
  for (int i = 0; i < N; i++) start[i + 1] = start[i] + abs(next_number()) % LONGEST;
  for (int k = 0; k < N * LONGEST; k++)
    column[k] = abs(next_number()) % N, next[k] = k - 1 - abs(next_number()) % 40;
  // CHECK: ferrite: sparse:[[#SPARSE]]: optimized version ran
  // CHECK-NOT: ferrite: sparse:[[#SPARSE]]: original ran
  COMPARE(sparse(N, A, start, column, B, C));
  // CHECK: ferrite: chains:[[#CHAINS]]: optimized version ran
  // CHECK-NOT: ferrite: chains:[[#CHAINS]]: original ran
  COMPARE(chains(N, A, column, next, B));
  // In place, a row reads the results of earlier rows.
  // CHECK: ferrite: sparse:[[#SPARSE]]: original ran; failed check: overlap
  COMPARE(sparse(N, A, start, column, B, A));
}
