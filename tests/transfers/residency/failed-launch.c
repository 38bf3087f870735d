// When a launch fails, the host runs it on current data, and no download overwrites its results.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void steps(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += omp_is_initial_device() ? 5 : 9;
    EACH(map(to: a[0:n]) map(from: b[0:n])) b[i] = a[i] * 2;
  }
}

NOINLINE void sometimes(double *a, long n, long on_host) {
  for (int step = 0; step < 10; step++)
    EACH(map(tofrom: a[0:n]) if(step != on_host)) a[i] += omp_is_initial_device() ? 5 : 9;
}

NOINLINE void on_each_device(double *a, long n) {
  for (int step = 0; step < 10; step++)
    EACH(map(tofrom: a[0:n]) device(step < 8 ? step / 4 : omp_get_initial_device())) a[i] += step;
}

int main(void) {
  // CHECK: third: 18000 up, 19000 down
  COUNT("third", fail_launch(3), steps(A, B, N));
  // CHECK: last: 1000 up, 2000 down
  COUNT("last", fail_launch(20), steps(A, B, N));
  // CHECK: if clause: 2000 up, 2000 down
  COUNT("if clause", sometimes(A, N, 4));
  // CHECK: devices: 2000 up, 2000 down
  COUNT("devices", on_each_device(A, N));
}
