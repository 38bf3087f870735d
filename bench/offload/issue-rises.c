// Host work, then an upload that does not depend on it, and at once the kernel.
#include "harness.h"

#ifdef BY_HAND
static void *upload(void *given) {
  Section *section = given;
#pragma omp target update to(section->a[0 : section->n])
  return NULL;
}
#endif

void step(double *a, long n, double *b, long m) {
#ifdef BY_HAND
  Section section = {a, n};
  pthread_t thread = start(upload, &section);
  HOST_WORK(b, m);
  pthread_join(thread, NULL);
#else
  HOST_WORK(b, m);
#pragma omp target update to(a[0 : n])
#endif
#pragma omp target map(alloc : a[0 : n])
  a[n - 1] += a[n / 2];
}
