// Arrays cross once, however often the kernels run. A loop of no trips copies nothing.
//
// RUN: %same %s %offload | FileCheck %s
// RUN: %same %s %offload %disable=residency | FileCheck %s --check-prefix=OFF --implicit-check-not=stay

#include "Inputs/ports.h"

NOINLINE void counted(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} 'a[0:n]' stays on the device across the loop (line [[@LINE-1]])
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} 'b[0:n]' stays on the device across the loop (line [[@LINE-2]])
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) b[i] += a[i];
  }
}

NOINLINE void until_small(double *a, long n) {
  for (double most = 1; most > 0.01; printf("%g at %d\n", most, omp_get_wtime() > 0)) {
    most = 0;
#pragma omp target teams distribute parallel for reduction(max: most) map(tofrom: a[0:n])
    for (long i = 0; i < n; i++) most = __builtin_fmax(most, a[i] /= 2);
  }
}

NOINLINE void in_a_row(double *a, double *b, double *c, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} 'b[0:n]' stays on the device between 2 kernels
  EACH(map(to: a[0:n]) map(from: b[0:n])) b[i] = a[i] * 2;
  EACH(map(to: a[0:n], b[0:n]) map(from: c[0:n])) c[i] = a[i] + b[i];
}

// The kernel only reads one of the two arrays that it maps both ways.
double table[N], total[N];

NOINLINE void implicit(long n) {
  for (int step = 0; step < 10; step++) EACH() total[i] += table[i] + 1;
}

int main(void) {
  // CHECK: counted: 2000 up, 1000 down
  // OFF: counted: 20000 up, 10000 down
  COUNT("counted", counted(A, B, N, 10));
  // CHECK: no trips: 0 up, 0 down
  COUNT("no trips", counted(NULL, NULL, N, opaque(0)));
  // CHECK: no elements: 0 up, 0 down
  COUNT("no elements", counted(A, B, opaque(0), 10));
  // CHECK: until small: 1007 up, 1007 down
  COUNT("until small", until_small(A, N));
  // CHECK: in a row: 1000 up, 2000 down
  COUNT("in a row", in_a_row(A, B, C, N));
  // CHECK: implicit: 2000 up, 1000 down
  COUNT("implicit", implicit(N), show("total", total, sizeof total));
}
