// The host rewrites a small array between any two kernels. Nothing can be saved, so this shows the
// cost of trying.
#include "port.h"

uint64_t run(long scale) {
  long n = 512 * scale;
  double *a = calloc(n, sizeof *a);
  for (long step = 0; step < 50000 * scale; step++) {
#pragma omp target map(tofrom : a[0 : n])
    for (long i = 0; i < n; i++)
      a[i] = a[i] * 0.5 + 1;
    for (long i = 0; i < n; i++)
      a[i] += (double)(step & 3);
  }
  uint64_t hash = hashed(a, n);
  free(a);
  return hash;
}
