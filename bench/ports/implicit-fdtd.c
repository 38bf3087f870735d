// Three kernels on global arrays, with no map clause at all.
#include "port.h"

enum { N = 800 };
static double ex[N][N], ey[N][N], hz[N][N], loss[N][N];

uint64_t run(long scale) {
  for (long i = 0; i < N; i++)
    for (long j = 0; j < N; j++)
      hz[i][j] = value_at(i * N + j), loss[i][j] = 0.5 - 0.01 * value_at(i + j);
  HAND(data map(tofrom : ex, ey, hz) map(to : loss))
  for (long step = 0; step < 100 * scale; step++) {
#pragma omp target teams distribute parallel for
    for (long i = 1; i < N; i++)
      for (long j = 0; j < N; j++)
        ey[i][j] -= loss[i][j] * (hz[i][j] - hz[i - 1][j]);
#pragma omp target teams distribute parallel for
    for (long i = 0; i < N; i++)
      for (long j = 1; j < N; j++)
        ex[i][j] -= loss[i][j] * (hz[i][j] - hz[i][j - 1]);
#pragma omp target teams distribute parallel for
    for (long i = 0; i < N - 1; i++)
      for (long j = 0; j < N - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
  return hashed(hz[0], N * N) ^ hashed(ex[0], N * N) ^ hashed(ey[0], N * N);
}
