// Unknown calls, timers, OpenMP calls and volatile or atomic accesses end a window on both sides.
//
// RUN: %ferrite %host %s -o %t.ll 2>&1 | FileCheck %s

#include "Inputs/buffers.h"

#include <time.h>

void unknown(void);
__attribute__((pure)) double may_launch(void);
volatile int port;
_Atomic int flag;

#define BETWEEN(name, barrier) \
  void name(double *restrict a, double *restrict b, long n) { \
    work(b, n); \
    barrier; \
    _Pragma("omp target update to(a[0:n])"); \
    barrier; \
    work(b, n); \
  }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}unknown{{.*}}effects are unknown; the wait stops at {{.*}}unknown
BETWEEN(call, unknown())
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}may_launch{{.*}}; the wait stops at {{.*}}may_launch
BETWEEN(pure_call, b[0] += may_launch())
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}clock{{.*}}; the wait stops at {{.*}}clock
BETWEEN(timer, clock())
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}omp_get_wtime{{.*}}; the wait stops at {{.*}}omp_get_wtime
BETWEEN(openmp_timer, omp_get_wtime())
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}omp_set_default_device{{.*}}; the wait stops at
BETWEEN(openmp_call, omp_set_default_device(1))
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at {{.*}}barrier{{.*}}; the wait stops at {{.*}}barrier
BETWEEN(team_barrier, _Pragma("omp barrier"))
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at a volatile or atomic{{.*}}wait stops at a volatile
BETWEEN(volatile_store, port = 1)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: {{.*}}issue stops at a volatile or atomic{{.*}}wait stops at a volatile
BETWEEN(atomic_update, flag++)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop{{.*}}the wait sinks over 1 loop
BETWEEN(nothing, )
