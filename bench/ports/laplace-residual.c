// Relaxes a grid until its largest change is small, with a second kernel that copies back.
#include "port.h"

uint64_t run(long scale) {
  long n = 1024 * scale, cells = n * n, step = 0;
  double *grid = malloc(cells * sizeof *grid), *next = malloc(cells * sizeof *next), change = 1;
  for (long i = 0; i < cells; i++)
    grid[i] = i < n ? 1 : 0;
  HAND(data map(tofrom : grid [0:cells]) map(alloc : next [0:cells]))
  while (change > 3e-3) {
    change = 0;
#pragma omp target teams distribute parallel for reduction(max : change) map(to : grid[0 : cells]) \
    map(from : next[0 : cells])
    for (long i = 1; i < n - 1; i++)
      for (long j = i * n + 1; j < i * n + n - 1; j++) {
        next[j] = 0.25 * (grid[j - 1] + grid[j + 1] + grid[j - n] + grid[j + n]);
        change = fmax(change, fabs(next[j] - grid[j]));
      }
#pragma omp target teams distribute parallel for map(to : next[0 : cells])                         \
    map(tofrom : grid[0 : cells])
    for (long i = 1; i < n - 1; i++)
      for (long j = i * n + 1; j < i * n + n - 1; j++)
        grid[j] = next[j];
    if (step++ % 20 == 0)
      printf("step %ld: %g\n", step, change);
  }
  uint64_t hash = hashed(grid, cells);
  free(grid);
  free(next);
  return hash;
}
