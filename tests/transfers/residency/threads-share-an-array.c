// Threads may write their own parts of one mapped array. The last to unmap it downloads for all.
//
// RUN: %same %s %offload -Wl,--wrap=time | FileCheck %s

#include "Inputs/ports.h"

#include <sched.h>
#include <time.h>

NOINLINE void part(double *a, double *b, long n, long first, int writes) {
  for (int step = 0; step < 20; step++)
    if (writes)
      EACH(map(tofrom: a[0:4 * n])) a[first + i] += 1;
    else
      // CHECK: :[[@LINE+1]]:{{.*}} 'a[0:4 * n]' stays on the device across the loop
      EACH(map(tofrom: a[0:4 * n], b[first:n])) b[first + i] += a[first + i];
}

// Thread 1 has its turn while thread 0 reads the clock, which is no synchronization to the compiler.
static _Atomic int turn;

HELPER void await_turn(int thread) {
  while (turn != thread) sched_yield();
}

time_t __wrap_time(time_t *unused) { return turn = 1, await_turn(0), 0; }

NOINLINE void first_thread(double *a, double *counts, long n) {
  EACH(map(tofrom: a[0:2 * n])) a[i] += 1;
  for (long i = 0, at = 0; i < n; i++) counts[at = (long)(counts[at] * counts[at]) % n] += 1;
  time(NULL);
  EACH(map(tofrom: a[0:2 * n])) a[i] += 1;
}

NOINLINE void second_thread(double *a, long n) {
  await_turn(1);
  EACH(map(tofrom: a[0:2 * n])) a[n + i] += 1;
  turn = 0;
}

int main(void) {
  COUNT("in turns", PRAGMA(omp parallel num_threads(2))
        omp_get_thread_num() ? second_thread(A, N) : first_thread(A, B, N));
  for (int round = 0; round < 20; round++)
    COUNT("threads", PRAGMA(omp parallel for num_threads(4)) for (int thread = 0; thread < 4; thread++)
          part(A, B, N / 4, thread * (N / 4), thread % 2));
}
