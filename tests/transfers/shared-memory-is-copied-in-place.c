// A plain store can tell another process that shared memory is its to use. So no such transfer moves.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <sys/wait.h>

NOINLINE void publish(double *frame, long *is_ready, double *b, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}} download split: {{.*}} the wait sinks over 1 loop
#pragma omp target update from(frame[0:n])
  *is_ready = 1;
  work(b, n);
}

HELPER void *allocate_shared(size_t bytes) {
  return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

int main(void) {
  double *frame = allocate_shared(N * sizeof *frame);
  long *is_ready = allocate_shared(sizeof *is_ready);
  if (!fork()) {
    while (!*(volatile long *)is_ready) usleep(100);
    show("reader", frame, N * sizeof *frame), fflush(stdout), _exit(0);
  }
  // CHECK-NOT: transfer issued
  // CHECK: ferrite: publish:{{[0-9]+}}: transfer not issued; failed check: shared
  reset(), fill(frame, N), map(frame), publish(frame, is_ready, B, N), wait(NULL);
  // CHECK: ferrite: publish:{{[0-9]+}}: transfer issued
  COMPARE(map(A), publish(A, is_ready, B, N));
}
