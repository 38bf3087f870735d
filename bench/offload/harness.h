// What the offload programs share. Each defines `step`, and takes the length of its host work as its
// argument. With BY_HAND, it overlaps the copy itself.
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

#ifndef LENGTH
#define LENGTH (16L << 20)
#endif

enum { STEPS = 5 };

// `a` has `n` elements, and is on the device. `b` has `m`.
NOINLINE void step(double *a, long n, double *b, long m);

#define HOST_WORK(b, m)                                                                            \
  for (long i = 0; i < (m); i++)                                                                   \
  (b)[i] = sqrt((b)[i] * (b)[i] + 1)

#ifdef BY_HAND
typedef struct {
  double *a;
  long n;
} Section;

// A careful programmer's thread: it does not share the core that OpenMP bound its creator to.
static pthread_t start(void *(*copy)(void *), Section *section) {
  cpu_set_t others;
  memset(&others, 0xff, sizeof others);
  CPU_CLR(sched_getcpu(), &others);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, copy, section) != 0 &&
      pthread_create(&thread, NULL, copy, section) != 0)
    abort();
  pthread_attr_destroy(&attributes);
  return thread;
}
#endif

static uint64_t hashed(uint64_t hash, const double *values, long count) {
  for (long i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    hash = ((hash ^ bits) * 1099511628211u) + (hash >> 31);
  }
  return hash;
}

// Prints the best time of a step, and a hash of the results.
int main(int count, char **arguments) {
  long n = LENGTH, m = count > 1 ? atol(arguments[1]) : 0;
  double *a = malloc(n * sizeof *a), *b = malloc((m + 1) * sizeof *b), best = INFINITY;
  // The first parallel region is what binds this thread under OMP_PROC_BIND.
#pragma omp parallel for num_threads(1)
  for (long i = 0; i < n; i++)
    a[i] = (double)i;
  for (long i = 0; i < m; i++)
    b[i] = (double)i;
  if (omp_get_num_places() > 0 && omp_get_place_num() < 0)
    return 1;

#pragma omp target enter data map(to : a[0 : n])
  for (int round = 0; round < STEPS; round++) {
    double start = omp_get_wtime();
    step(a, n, b, m);
    best = fmin(best, omp_get_wtime() - start);
  }
#pragma omp target exit data map(from : a[0 : n])
  printf("%.9f %016llx\n", best, (unsigned long long)hashed(hashed(1, a, n), b, m));
}
