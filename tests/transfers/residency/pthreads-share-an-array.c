// Two pthreads use separate halves of one implicitly mapped array. The writer's results arrive.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: stays on the device across the loop
// CHECK: ferrite: reader:{{[0-9]+}}: array not kept; failed check: threads

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

// The scheduler would take these threads for Ferrite's.
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

enum { N = 1 << 18 };
double a[N], out[N / 2];
static void *reader(void *p) {
  for (double end = omp_get_wtime() + 0.4; omp_get_wtime() < end;) {
#pragma omp target
    for (int i = 0; i < N / 2; i++) out[i] += a[i];
  }
  return p;
}
static void *writer(void *p) {
  usleep(150000);
#pragma omp target
  for (int i = N / 2; i < N; i++) a[i] = 7;
  return p;
}
int main(void) {
  pthread_t r, w;
  __real_pthread_create(&r, 0, reader, 0), __real_pthread_create(&w, 0, writer, 0);
  pthread_join(r, 0), pthread_join(w, 0);
  printf("%g\n", a[N - 1]);
}
