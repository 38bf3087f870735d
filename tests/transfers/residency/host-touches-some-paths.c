// Only the paths on which the host uses the data update it, and only the bytes that it uses.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define STEP EACH(map(tofrom: a[0:n])) a[i] = a[i] * 0.5 + i

NOINLINE void reads(double *a, long n, long steps, double *sum) {
  for (long step = 0; step < steps; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} it is updated if the host needs that for an access (line [[@LINE+3]])
    STEP;
    if (step % 5 == 1)
      for (long i = 0; i < n / 2; i++) *sum += a[i];
  }
}

NOINLINE void edges(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    STEP;
    a[0] = a[n - 1];
  }
}

NOINLINE void clears(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    STEP;
    if (step == 3) memset(a, 0, n * sizeof *a);
  }
}

// No range bounds these subscripts.
NOINLINE void scatters(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    STEP;
    if (step == 3)
      for (long i = 0, at = 0; i < n; i++) a[at = (long)(a[at] * a[at]) % n] += 1;
  }
}

// Past some number of pieces, the whole array comes back.
NOINLINE void picks(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    if (step % 100 == 0) STEP;
    a[step % 100 * 7] += 1;
  }
}

__attribute__((weak)) void look(double *a, long n) { show("look", a, n * sizeof *a), fill(a, 1); }

NOINLINE void escapes(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} it leaves before a call of 'look' (line [[@LINE+2]]), whose effects
    STEP;
    if (step == 3) look(a, n);
  }
}

int main(void) {
  // CHECK: reads: 1000 up, 2000 down
  COUNT("reads", reads(A, N, 10, B));
  // CHECK: edges: 1009 up, 1008 down
  COUNT("edges", edges(A, N, 10));
  // CHECK: clears: 2000 up, 1000 down
  COUNT("clears", clears(A, N, 10));
  // CHECK: scatters: 2000 up, 2000 down
  COUNT("scatters", scatters(A, N, 10));
  // CHECK: picks: 2000 up, 2000 down
  COUNT("picks", picks(A, N, 200));
  // CHECK: escapes: 2000 up, 2000 down
  COUNT("escapes", escapes(A, N, 10));
}
