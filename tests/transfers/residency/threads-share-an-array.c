// Threads may write their own parts of one mapped array. The last to unmap it downloads for all.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void part(double *a, double *b, long n, long first, int writes) {
  for (int step = 0; step < 20; step++)
    if (writes)
      EACH(map(tofrom: a[0:4 * n])) a[first + i] += 1;
    else
      // CHECK: :[[@LINE+1]]:{{.*}} 'a[0:4 * n]' stays on the device across the loop
      EACH(map(tofrom: a[0:4 * n], b[first:n])) b[first + i] += a[first + i];
}

int main(void) {
  for (int round = 0; round < 20; round++)
    COUNT("threads", PRAGMA(omp parallel for num_threads(4)) for (int thread = 0; thread < 4; thread++)
          part(A, B, N / 4, thread * (N / 4), thread % 2));
}
