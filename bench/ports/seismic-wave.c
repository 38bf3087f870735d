// Three time levels that rotate, all mapped `tofrom`. At each step the host adds a source at one
// point, and reads a receiver at another.
#include "port.h"

uint64_t run(long scale) {
  long n = 1000 * scale, cells = n * n, steps = 120 * scale, source = cells / 2 + n / 2,
       receiver = source + 20;
  double *past = calloc(cells, sizeof *past), *now = calloc(cells, sizeof *now),
         *next = calloc(cells, sizeof *next);
  double *speed = malloc(cells * sizeof *speed), *trace = malloc(steps * sizeof *trace);
  for (long i = 0; i < cells; i++)
    speed[i] = 0.1 + 0.1 * value_at(i);
  HAND(enter data map(to : past [0:cells], now [0:cells], next [0:cells], speed [0:cells]))
  for (long step = 0; step < steps; step++) {
    HAND(update from(now [source:1]))
    now[source] += sin(0.2 * (double)step);
    HAND(update to(now [source:1]))
#pragma omp target teams distribute parallel for map(tofrom : past[0 : cells], now[0 : cells],     \
                                                         next[0 : cells], speed[0 : cells])
    for (long i = n; i < cells - n; i++)
      next[i] = 2 * now[i] - past[i] +
                speed[i] * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 4 * now[i]);
    HAND(update from(next [receiver:1]))
    trace[step] = next[receiver];
    double *oldest = past;
    past = now, now = next, next = oldest;
  }
  HAND(exit data map(from : now [0:cells])
           map(release : past [0:cells], next [0:cells], speed [0:cells]))
  uint64_t hash = hashed(now, cells) ^ hashed(trace, steps);
  free(past), free(now), free(next), free(speed), free(trace);
  return hash;
}
