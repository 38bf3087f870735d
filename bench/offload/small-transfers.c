// 100,000 transfers that turn out at run time to be too small for a thread.
#define LENGTH 64
#include "harness.h"

void step(double *a, long n, double *b, long m) {
  for (int round = 0; round < 100000; round++) {
#pragma omp target update to(a[0 : n])
    HOST_WORK(b, m);
  }
}
