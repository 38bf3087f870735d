// A cancelled thread and an exception that nothing catches pass no release.
//
// RUN: %same %s %offload | FileCheck %s --check-prefix=STAYS
// RUN: %same %s %offload -DCANCEL | FileCheck %s --check-prefix=LEAVES
// RUN: %same %s %offload -DTERMINATE | FileCheck %s --check-prefix=LEAVES
//
// STAYS: stays on the device across the loop
// LEAVES: the host needs them back before a call of

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <pthread.h>

double a[1000];
char *spare;
volatile long steps = 10, bytes = 8;

static void *work(void *) {
  long count = steps, last = bytes;
#ifdef CANCEL
  pthread_cancel(pthread_self());
#endif
  for (long step = 0; step < count; step++) {
#pragma omp target map(tofrom: a)
    for (long i = 0; i < 1000; i++) a[i] += 1;
#ifndef TERMINATE
    printf("step %ld\n", step), fflush(stdout);
#endif
#ifndef CANCEL
    spare = new char[step == 5 ? last : 8];
#endif
  }
  return nullptr;
}

static void report() { printf("%g\n", a[3]), fflush(stdout), _Exit(0); }

int main() {
  // The device's image is loaded here, where nothing is cancelled.
#pragma omp target
  ;
#ifdef TERMINATE
  std::set_terminate(report), bytes = 1L << 62;
#endif
  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr), pthread_join(thread, nullptr);
  report();
}
