// A window passes prints and `rand`, unless another thread could be told by the print. A clock ends it.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <pthread.h>

NOINLINE void sinks(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: a[0:n])
  printf("%d\n", rand() >= 0);
  work(b, n);
}

NOINLINE void rises(double *a, double *b, long n) {
  work(b, n);
  puts("uploading");
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop
#pragma omp target enter data map(to: a[0:n])
}

NOINLINE double timed(double *a, double *b, long n) {
  work(b, n);
  double start = omp_get_wtime();
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}} stops at a call of 'omp_get_wtime'
#pragma omp target enter data map(to: a[0:n])
  return start;
}

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *idle(void *unused) { return pthread_mutex_lock(&gate), unused; }

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: sinks:{{[0-9]+}}: transfer issued
  // CHECK-NEXT: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), sinks(A, B, N));
  // CHECK: ferrite: rises:{{[0-9]+}}: transfer issued
  COMPARE(rises(A, B, N));
  COMPARE(timed(A, B, N));

  pthread_t other;
  pthread_mutex_lock(&gate);
  pthread_create(&other, NULL, idle, NULL);
  // CHECK: ferrite: sinks:{{[0-9]+}}: transfer awaited early; failed check: library
  COMPARE(sinks(A, B, N));
  // CHECK: ferrite: rises:{{[0-9]+}}: transfer not issued; failed check: library
  COMPARE(rises(A, B, N));
}
