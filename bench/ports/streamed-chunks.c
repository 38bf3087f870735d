// A kernel on one chunk after another. Nothing can stay, but the next upload can overlap. The
// kernel has one thread, since a host device shares its cores with the copy.
#include "port.h"

uint64_t run(long scale) {
  long n = 5000000 * scale, chunks = 8 * scale;
  double *data = malloc(n * chunks * sizeof *data), sum = 0;
  memset(data, 0x3f, n * chunks * sizeof *data);
  for (long chunk = 0; chunk < chunks; chunk++) {
    const double *part = data + chunk * n;
#pragma omp target map(to : part[0 : n]) map(tofrom : sum)
    for (long i = 0; i < n; i++)
      sum = sum * 0.5 + sqrt(part[i] + 1) / (part[i] + 3);
  }
  free(data);
  return hashed(&sum, 1);
}
