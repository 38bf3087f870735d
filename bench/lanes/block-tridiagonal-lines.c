// One 5x5 block-tridiagonal solve for each grid line: independent lines, hundreds of statements.
#include "driver.h"

#include <math.h>

enum { M = 5, LONGEST = 64 };
#ifdef BY_HAND  // The same body, with eight neighbouring lines in the lanes. Needs lines % 8 == 0.
enum { LANES = 8 };
typedef double real __attribute__((vector_size(64)));
static inline real get(const double *p) { real v; for (int l = 0; l < 8; l++) v[l] = p[l * M]; return v; }
static inline void put(double *p, real v) { for (int l = 0; l < 8; l++) p[l * M] = v[l]; }
#else
enum { LANES = 1 };
typedef double real;
static inline real get(const double *p) { return *p; }
static inline void put(double *p, real v) { *p = v; }
#endif
// Such solvers are written out statement by statement, so these macros repeat, and do not loop.
#define ONE(v, n, ...) { enum { v = n }; __VA_ARGS__; }
#define EACH(v, ...) ONE(v, 0, __VA_ARGS__) ONE(v, 1, __VA_ARGS__) ONE(v, 2, __VA_ARGS__) \
                     ONE(v, 3, __VA_ARGS__) ONE(v, 4, __VA_ARGS__)
real lower[LONGEST + 1][M][M], centre[LONGEST + 1][M][M], upper[LONGEST + 1][M][M];
real rest[LONGEST + 1][M];  // Entry 0 stays zero.

KERNEL void solve(double *b, const double *state, int lines, int length) {
  for (int line = 0; line < lines; line += LANES) {
    for (int k = 1; k <= length; k++) {
      long at = ((long)(k - 1) * lines + line) * M;
      real s[M], r[M], (*low)[M] = lower[k], (*mid)[M] = centre[k], (*up)[M] = upper[k];
      EACH(i, s[i] = get(state + at + i), r[i] = get(b + at + i))
      EACH(i, EACH(j, low[i][j] = s[i] * s[j] - 0.1 * j, up[i][j] = s[j] - 0.2 * s[i];
                      mid[i][j] = s[i] - s[j] + (i - j ? 0.5 : 20.0)))
      EACH(i, EACH(j, r[i] -= low[i][j] * rest[k - 1][j]))
      EACH(i, EACH(j, EACH(t, mid[i][j] -= low[i][t] * upper[k - 1][t][j])))
      EACH(p, real inverse = 1.0 / mid[p][p];
              r[p] *= inverse;
              EACH(j, mid[p][j] *= inverse, up[p][j] *= inverse)
              EACH(i, if (i - p) {
                real m = mid[i][p];
                r[i] -= m * r[p];
                EACH(j, mid[i][j] -= m * mid[p][j], up[i][j] -= m * up[p][j])
              }))
      EACH(i, rest[k][i] = r[i])
    }
    for (int k = length - 1; k >= 1; k--) {
      EACH(i, EACH(j, rest[k][i] -= upper[k][i][j] * rest[k + 1][j]))
    }
    for (int k = 1; k <= length; k++) {
      EACH(i, put(b + ((long)(k - 1) * lines + line) * M + i, rest[k][i]))
    }
  }
}

void benchmark(void) {
  int lines = 8 * SIZE(481), length = opaque(62), n = lines * length * M;
  double *b = new_output(F64, 1, n), *state = new_input(F64, 1, n);
  for (int i = 0; i < n; i++) state[i] = fabs(state[i]);
  TIME(solve(b, state, lines, length));
}
