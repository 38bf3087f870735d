// Small products and matrix-vector products beside OpenBLAS. It prints a line for each: the name, the
// size, and the nanoseconds of the loops and of the library.
#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EACH(i) for (int i = 0; i < n; i++)
#define ROUTINE(name) __attribute__((noinline)) void name(int n, double *c, double *a, double *b)

ROUTINE(product) {
  EACH(i) EACH(j) EACH(k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

ROUTINE(blas_product) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
}

ROUTINE(matvec) {
  EACH(i) EACH(j) c[i] += a[i * n + j] * b[j];
}

ROUTINE(blas_matvec) { cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, a, n, b, 1, 1, c, 1); }

ROUTINE(transposed) {
  EACH(j) EACH(i) c[j] += a[i * n + j] * b[i];
}

ROUTINE(blas_transposed) { cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, a, n, b, 1, 1, c, 1); }

typedef void Routine(int, double *, double *, double *);

__attribute__((optnone)) static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

__attribute__((optnone)) static void compare(const char *name, int n, long work, Routine *own,
                                             Routine *library) {
  double *arrays[3], best[2] = {1e18, 1e18};
  for (int at = 0; at < 3; at++) {
    arrays[at] = aligned_alloc(64, (n * n + 7) / 8 * 64);
    for (int i = 0; i < n * n; i++) arrays[at][i] = i % 7 - 3;
  }
  for (int turn = 0, calls = 1 + 2000000 / work; turn < 60; turn++) {
    double start = now();
    for (int call = 0; call < calls; call++)
      (turn % 2 ? library : own)(n, arrays[0], arrays[1], arrays[2]);
    double time = (now() - start) / calls;
    if (time < best[turn % 2]) best[turn % 2] = time;
  }
  printf("%s %d %.1f %.1f\n", name, n, best[0], best[1]);
  for (int at = 0; at < 3; at++) free(arrays[at]);
}

__attribute__((optnone)) int main(void) {
  int small[] = {8, 12, 14, 16, 24, 30, 32, 48, 64}, large[] = {16, 64, 250, 1000};
  for (int *n = small; n < small + 9; n++)
    compare("dgemm", *n, (long)*n * *n * *n, product, blas_product);
  for (int *n = large; n < large + 4; n++) compare("dgemv", *n, *n * *n, matvec, blas_matvec);
  for (int *n = large; n < large + 4; n++)
    compare("dgemv-transposed", *n, *n * *n, transposed, blas_transposed);
}
