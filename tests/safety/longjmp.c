// A nest after setjmp is optimized, and runs again after a longjmp. One that a longjmp may leave
// has done just the iterations before it.
//
// RUN: %same %s %force %trace %disable=vectorizer | FileCheck %s

#include "../loops/Inputs/arrays.h"
#include <setjmp.h>

static jmp_buf again;

NOINLINE void leave_at(int left) {
  if (!left) longjmp(again, 1);
}

NOINLINE void retried(int n, int stop, double a[n][n], double b[n][n]) {
  volatile int tries = 0;
  setjmp(again);
  if (++tries > 3) return;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += b[i][j];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'leave_at'
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      leave_at(stop - j * n - i);
      b[i][j] += 1;
    }
}

NOINLINE void guarded(int n, int limit, double a[n][n]) {
  if (setjmp(again)) return;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (i + j > limit) longjmp(again, 1);
      a[i][j] += 1;
    }
}

int main(void) {
  // CHECK-COUNT-3: retried:{{[0-9]+}}: optimized version ran
  COMPARE(retried(opaque(50), opaque(333), A, B));
  // CHECK-NEXT: guarded:{{[0-9]+}}: optimized version ran
  COMPARE(guarded(opaque(50), opaque(100), A));
  // CHECK-NEXT: guarded:{{[0-9]+}}: original ran; failed check: error block
  COMPARE(guarded(opaque(50), opaque(70), A));
}
