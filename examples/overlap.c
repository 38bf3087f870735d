// An upload to a device, then host work that does not need it, then a kernel that does.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void step(double *input, long n, double *other, long m) {
#pragma omp target update to(input[0 : n])
  for (long i = 0; i < m; i++)
    other[i] = sin(other[i] + 1);
#pragma omp target map(alloc : input[0 : n])
  input[0] += input[n - 1];
}

int main(void) {
  long n = 32L << 20, m = 3L << 20;
  double *input = malloc(n * sizeof *input), *other = calloc(m, sizeof *other), best = INFINITY;
  if (!input || !other) {
    perror("overlap");
    return 1;
  }
  for (long i = 0; i < n; i++)
    input[i] = (double)i;

  // Called through a pointer, `step` knows nothing of its arguments.
  __typeof__(step) *volatile run = step;
#pragma omp target data map(tofrom : input[0 : n])
  for (int round = 0; round < 4; round++) {
    double start = omp_get_wtime();
    run(input, n, other, m);
    best = fmin(best, omp_get_wtime() - start);
  }
  printf("%.3f s, result %a\n", best, input[0] + other[m - 1]);
}
