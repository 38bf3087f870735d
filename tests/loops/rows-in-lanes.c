// Independent rows fill the lanes of a vector, and are transposed on the way in and out.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native
// RUN: %same %s %force -march=native -DELEMENT=float
// RUN: %same %s %force -fsanitize=address -DELEMENT=float
// RUN: env FERRITE_LOG=debug %ferrite -O3 -I %S/../support -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN
// PLAN: steps of {{.*}}, transposed)
// PLAN-NEXT: in 8 lanes

#include "Inputs/arrays.h"
#include <stdlib.h>
#include <string.h>

NOINLINE void filter(int n, int m, ELEMENT y[n][m], ELEMENT x[n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: {{.*}}8 iterations at a time
  for (int i = 0; i < n; i++) {
    ELEMENT last = 0, before = 0;
    for (int j = 0; j < m; j++) {
      y[i][j] = x[i][j] + last / 2 - before / 3;
      before = last, last = y[i][j];
    }
    for (int j = m - 3; j >= 0; j--) y[i][j] = (y[i][j] + y[i][j + 1] + y[i][j + 2]) / 3;
  }
}

// Each row starts where the last one ended.
NOINLINE void chained(int n, int m, ELEMENT y[n][m]) {
  ELEMENT last = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) last = y[i][j] += last / 2;
}

int main(void) {
  // CHECK: ferrite: filter:{{[0-9]+}}: optimized version ran
  COMPARE(filter(197, 203, A, B));
  COMPARE(chained(197, 203, A));
  // Blocks of the exact size let the sanitizer see any access beyond them.
  for (int n = 7; n < 26; n += 9)
    for (int m = 1; m < 21; m++) {
      size_t bytes = sizeof(ELEMENT) * n * m;
      void *x = memcpy(malloc(bytes), B, bytes), *y = malloc(bytes);
      filter(n, m, y, x);
      show("y", y, bytes);
      free(x), free(y);
    }
}
