// Floyd-Warshall is split around the row and the column that it both reads and writes.
//
// RUN: %same %s %trace | FileCheck %s --implicit-check-not="index set split"

#define ELEMENT unsigned
#include "../loops/Inputs/arrays.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

NOINLINE void in_place(int n, int d[][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}index set split
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = MIN(d[i][j], (int)((unsigned)d[i][k] + d[k][j]));
}

NOINLINE void apart(int n, int d[restrict][n], int e[restrict][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = MIN(d[i][j], (int)((unsigned)e[i][k] + e[k][j]));
}

int main(void) {
  // Negative cycles make the shared row and column change during a step.
  // CHECK: ferrite: {{.*}}in_place{{.*}}: optimized version ran
  COMPARE(in_place(191, A));
  COMPARE(apart(191, A, B));
}
