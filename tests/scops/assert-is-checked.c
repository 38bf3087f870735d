// An assertion is assumed to hold. If it does not, the original runs up to it.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include <assert.h>
#include <setjmp.h>
#include <signal.h>

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in bounded
// CHECK: assumed: {{.*}} p0 <= -49 + p1
// CHECK-NEXT: invalid: {{.*}} p0 >= -48 + p1 and p0 > 0
// CHECK-NEXT: assumed that an error block does not run
// CHECK: domain [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 <= 49 }
NOINLINE void bounded(long n, long limit, double a[][50]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 50; j++) {
      assert(i + j < limit);
      a[i][j] += 1;
    }
}

// CHECK-LABEL: {{^}}SCoP in aborts
// CHECK: assumed that an error block does not run, which fails for {{.*}} p1 >= 0 and p0 > p1
NOINLINE void aborts(long n, long limit, double *y) {
  for (long i = 0; i < n; i++) {
    if (i == limit) abort();
    y[i] += 1;
  }
}

// CHECK-LABEL: No SCoP in on_data: an assertion or a throw depends on data
NOINLINE void on_data(long n, double *y) {
  for (long i = 0; i < n; i++) {
    assert(y[i] < 2);
    y[i] += 1;
  }
}

static sigjmp_buf back;
static void recover(int signal) { siglongjmp(back, 1); }
#define FAILING(call) COMPARE(if (sigsetjmp(back, 1)) puts("aborted"); else call)

int main(void) {
  signal(SIGABRT, recover);
  // TRACE: ferrite: bounded:{{[0-9]+}}: optimized version ran
  COMPARE(bounded(50, 99, A));
  // TRACE: ferrite: bounded:{{[0-9]+}}: original ran; failed check: error block
  FAILING(bounded(50, 98, A));
  // TRACE: ferrite: aborts:{{[0-9]+}}: optimized version ran
  COMPARE(aborts(50, 50, A));
  // TRACE: ferrite: aborts:{{[0-9]+}}: original ran; failed check: error block
  FAILING(aborts(50, 20, A));
  // TRACE-NOT: ferrite: on_data
  COMPARE(on_data(50, A));
}
