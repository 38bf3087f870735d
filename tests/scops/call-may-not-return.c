// What follows a call that may never return is neither preloaded nor moved before it.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace %disable=vectorizer | FileCheck %s --check-prefix=TRACE

#include <signal.h>
#include <sys/wait.h>

#include "../loops/Inputs/arrays.h"

// The loop's condition is a constant, so C does not let the compiler assume that it ends.
NOINLINE long settle(unsigned long x) {
  for (long steps = 0;; steps++) {
    if (x == 1) return steps;
    x = x % 2 ? 3 * x + 1 : x / 2;
  }
}

// CHECK-LABEL: {{^}}SCoP in count
// CHECK-NOT: invariant load
// CHECK: read extra[0]
NOINLINE void count(long n, long start, long *restrict y, const long *restrict extra) {
  for (long i = 0; i < n; i++) {
    long steps = settle(start + i);
    y[i] = steps + *extra;
  }
}

NOINLINE void leave(long i) {
  if (i < 7) return;
  show("left", arrays, sizeof arrays);
  exit(0);
}

// CHECK-LABEL: No SCoP in leaves: it calls 'leave'
NOINLINE void leaves(long n, double *y) {
  for (long i = 0; i < n; i++) y[i] = 1, leave(i);
}

static void stop(int signal) { _exit(0); }

int main(void) {
  // TRACE: ferrite: count:{{[0-9]+}}: optimized version ran
  COMPARE(count(100, 1, A, B));
  fflush(stdout);
  if (fork() == 0) {
  // settle(0) spins until the alarm, so the null pointer is never followed.
  signal(SIGALRM, stop);
  ualarm(100000, 0);
  count(100, opaque(0), A, (long *)opaque(0));
  _exit(1);
  }
  int status;
  wait(&status);
  printf("status %d\n", status);
  // TRACE-NOT: ferrite: leaves
  leaves(100, A);
}
