// The rows of an integer table fill the lanes of a vector, each well behind the one before it.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native
// RUN: env FERRITE_LOG=debug %ferrite -O3 -I %S/../support -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN
// PLAN: steps of {{.*}}, transposed)

#define ELEMENT int
#include "Inputs/arrays.h"

static int min(int a, int b) { return a < b ? a : b; }

NOINLINE int distance(int n, int m, int d[n][m], const char *s, const char *t) {
  int least = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed, {{.*}}8 iterations at a time
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      d[i][j] = min(min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + (s[i] != t[j]));
      least = min(least, d[i][j]);
    }
  return least;
}

// Lanes would read what only one arm does, and scalar code gains nothing on so short a chain.
NOINLINE void branching(int n, int m, int d[n][m], const char *s, const char *t) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if (s[i] == t[j]) d[i][j] = d[i - 1][j - 1] + 1;
      else d[i][j] = min(d[i - 1][j], d[i][j - 1]);
}

int main(void) {
  // CHECK: ferrite: distance:{{[0-9]+}}: optimized version ran
  for (int n = 59; n > 0; n -= 17)
    for (int m = 601; m > 0; m -= m > 131 ? 470 : 5) COMPARE(printf("%d\n", distance(n, m, A, B, C)));
  COMPARE(branching(59, 601, A, B, C));
}
