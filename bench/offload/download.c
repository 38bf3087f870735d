// A kernel, its download, host work, and then a use of the result.
#include "harness.h"

#ifdef BY_HAND
static void *download(void *given) {
  Section *section = given;
#pragma omp target update from(section->a[0 : section->n])
  return NULL;
}
#endif

void step(double *a, long n, double *b, long m) {
#pragma omp target map(alloc : a[0 : n])
  a[n - 1] += a[n / 2];
#ifdef BY_HAND
  Section section = {a, n};
  pthread_t thread = start(download, &section);
  HOST_WORK(b, m);
  pthread_join(thread, NULL);
#else
#pragma omp target update from(a[0 : n])
  HOST_WORK(b, m);
#endif
  b[0] = a[n - 1];
}
