// An upload, then host work, then the kernel that needs the upload.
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
#pragma omp target update to(a[0 : n])
  HOST_WORK(b, m);
#endif
#pragma omp target map(alloc : a[0 : n])
  a[n - 1] += a[n / 2];
}
