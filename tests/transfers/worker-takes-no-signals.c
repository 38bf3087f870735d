// The worker blocks every signal but faults. The caller's mask stays as it was.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <signal.h>

NOINLINE void upload(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
}

int main(void) {
  sigset_t mask;
  sigemptyset(&mask), sigaddset(&mask, SIGUSR2), sigprocmask(SIG_SETMASK, &mask, NULL);
  report_signals();
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer issued
  // CHECK: worker: blocks SIGINT 1, SIGUSR1 1, SIGSEGV 0, SIGBUS 0
  COMPARE(hold_copy_until_change(&B[N - 1]), upload(A, B, N));
  sigprocmask(SIG_BLOCK, NULL, &mask);
  printf("%d %d\n", sigismember(&mask, SIGUSR1), sigismember(&mask, SIGUSR2));
}
