// Each host thread has its own transfers in flight, to its own default device.
//
// RUN: %same %s %offload %trace %force | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void step(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
  a[0] = 7;
}

int main(void) {
  reset();
  double *buffers[] = {A, B, C};
  // CHECK-COUNT-3: step:{{.*}} transfer issued
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 3; i++) {
    omp_set_default_device(i);
    step(buffers[i], buffers[i] + N, N);
  }
  for (int i = 0; i < 3; i++) show_and_unmap(buffers[i]), show_and_unmap(buffers[i] + N);
}
