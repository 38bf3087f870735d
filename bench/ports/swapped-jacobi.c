// A five-point stencil that writes the inner rows of one grid, and swaps the two at each step.
#include "port.h"

uint64_t run(long scale) {
  long n = 1024 * scale, cells = n * n;
  double *a = malloc(cells * sizeof *a), *b = malloc(cells * sizeof *b);
  for (long i = 0; i < cells; i++)
    a[i] = b[i] = value_at(i);
  HAND(enter data map(to : a [0:cells]) map(alloc : b [0:cells]))
  HAND(update to(b [0:n]))
  HAND(update to(b [cells - n:n]))
  for (long step = 0; step < 150 * scale; step++) {
#pragma omp target teams distribute parallel for map(to : a[0 : cells])                            \
    map(from : b[n : cells - 2 * n])
    for (long i = 1; i < n - 1; i++) {
      b[i * n] = b[i * n + n - 1] = 0;
      for (long j = 1; j < n - 1; j++)
        b[i * n + j] =
            0.25 * (a[i * n + j - 1] + a[i * n + j + 1] + a[i * n - n + j] + a[i * n + n + j]);
    }
    double *old = a;
    a = b;
    b = old;
  }
  HAND(exit data map(from : a [0:cells]) map(release : b [0:cells]))
  uint64_t hash = hashed(a, cells);
  free(a);
  free(b);
  return hash;
}
