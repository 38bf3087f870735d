// No array stays that another thread could map, whoever has started that thread. Idle workers of
// OpenMP do not count, and an array whose address no other code has stays all the same.
//
// RUN: clang -O2 -fPIC -shared %S/Inputs/starter.c -o %t.so
// RUN: %same %s %offload %t.so %trace | FileCheck %s

#include "Inputs/ports.h"

#include <atomic>
#include <sched.h>
#include <thread>
#include <threads.h>

extern "C" void start_in_library(void (*routine)(void)), join_in_library(void);

enum { HOST, GUEST, DONE, END };
static std::atomic<int> turn;

HELPER void await_turn(int wanted) {
  while (turn != wanted) sched_yield();
}

// The guest's turn comes before the host's launch on B, where the compiler sees no synchronization.
HELPER void pass_turn() {
  static int launches;
  if (turn == HOST && ++launches % 2 == 0) turn = GUEST, await_turn(DONE);
}

HELPER void guest() {
  await_turn(GUEST);
  double *a = A;
  long n = N;
  EACH(map(tofrom: a[0:2 * n])) a[n + i] = 7;
  printf("the guest sees %g\n", a[n]);
  turn = DONE, await_turn(END);
}

NOINLINE void reads(double *a, double *b, long n) {
  EACH(map(tofrom: a[0:2 * n], b[0:n])) b[i] += a[i];
  EACH(map(tofrom: b[0:n])) b[i] *= 2;
  EACH(map(tofrom: a[0:2 * n], b[0:n])) b[i] += a[n + i];
}

HELPER void host() { watch_launches(pass_turn), reads(A, B, N), watch_launches(nullptr), turn = END; }

NOINLINE double on_its_own(long n) {
  double *a = (double *)calloc(n, sizeof *a), sum = 0;
  for (int step = 0; step < 10; step++) EACH(map(tofrom: a[0:n])) a[i] += i;
  for (long i = 0; i < n; i++) sum += a[i];
  free(a);
  return sum;
}

NOINLINE double given_away(long n) {
  double *a = C = (double *)calloc(2 * n, sizeof *a);
  for (int step = 0; step < 10; step++) EACH(map(tofrom: a[0:n])) a[i] += i;
  return a[1];
}

HELPER void with_std_thread() {
  turn = HOST;
  std::thread other(guest);
  host(), other.join();
}

HELPER void with_c11_thread() {
  turn = HOST;
  thrd_t other;
  thrd_create(&other, [](void *) { return guest(), 0; }, nullptr);
  host(), thrd_join(other, nullptr);
}

// The guest does not exist yet at the first launch.
HELPER void with_late_thread() {
  turn = HOST;
  start_in_library([] { await_turn(GUEST), std::thread(guest).join(); });
  host(), join_in_library();
}

HELPER void with_thread_of_a_worker() {
  turn = HOST;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) start_in_library(guest);
  host(), join_in_library();
}

HELPER void beside_idle_thread(double (*work)(long)) {
  turn = HOST;
  start_in_library([] { await_turn(DONE); });
  printf("%g\n", work(N));
  turn = DONE, join_in_library();
}

int main() {
  // CHECK: ferrite: {{.*}}reads{{.*}}: array not kept; failed check: threads
  // CHECK: std::thread: 9000 up, 9000 down
  COUNT("std::thread", with_std_thread());
  // CHECK: C11: 9000 up, 9000 down
  COUNT("C11", with_c11_thread());
  // CHECK: late: 9000 up, 9000 down
  COUNT("late", with_late_thread());
  // CHECK: of a worker: 9000 up, 9000 down
  COUNT("of a worker", with_thread_of_a_worker());
  // CHECK: only workers are left: 3000 up, 1000 down
  COUNT("only workers are left", reads(A, B, N));
  // CHECK: on its own: 1000 up, 1000 down
  COUNT("on its own", beside_idle_thread(on_its_own));
  // CHECK: given away: 10000 up, 10000 down
  COUNT("given away", beside_idle_thread(given_away));
}
