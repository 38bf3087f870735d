// Upwind transport against the storage order: the sign of the data picks which neighbours are read.
#include "driver.h"

#include <math.h>

#define AT(p, x, y) p[(long)(x) * h + (y)]
#define CELL(x, y) do { \
    double rate = AT(flow, x, y); \
    int source = rate > 0 ? x - 1 : x, behind = rate > 0 ? x - 2 : x + 1, ahead = rate > 0 ? x : x - 1; \
    double share = fabs(rate) / AT(room, source, y), mid = AT(q, source, y); \
    double back = mid - AT(q, behind, y), front = AT(q, ahead, y) - mid; \
    double slope = back * front > 0 ? (fabs(back) < fabs(front) ? back : front) : 0; \
    AT(moved, x, y) = rate * (mid + (1 - share) * slope); \
  } while (0)

KERNEL void transport(double *moved, const double *q, const double *flow, const double *room, int w, int h) {
#ifndef BY_HAND
  for (int y = 0; y < h; y++)
    for (int x = 2; x < w - 1; x++) CELL(x, y);
#else  // Interchange, which is legal as only unwritten arrays are vague; read both sides, and select.
  for (int x = 2; x < w - 1; x++)
    for (int y = 0; y < h; y++) {
      double rate = AT(flow, x, y), r1 = AT(room, x - 1, y), r2 = AT(room, x, y);
      double q0 = AT(q, x - 2, y), q1 = AT(q, x - 1, y), q2 = AT(q, x, y), q3 = AT(q, x + 1, y);
      double share = fabs(rate) / (rate > 0 ? r1 : r2), mid = rate > 0 ? q1 : q2;
      double back = mid - (rate > 0 ? q0 : q3), front = (rate > 0 ? q2 : q1) - mid;
      double slope = back * front > 0 ? (fabs(back) < fabs(front) ? back : front) : 0;
      AT(moved, x, y) = rate * (mid + (1 - share) * slope);
    }
#endif
}

void benchmark(void) {
  int w = SIZE(484), h = SIZE(484), n = w * h;
  double *moved = new_output(F64, w, h), *q = new_input(F64, w, h);
  double *flow = new_input(F64, w, h), *room = new_input(F64, w, h);
  for (int i = 0; i < n; i++) {
    q[i] = sin(i / h * 0.02) + fabs(q[i]) / 1000, room[i] = 1 + fabs(room[i]);
    flow[i] = cos(i / h * 0.03 + i % h * 0.01);
  }
  TIME(transport(moved, q, flow, room, w, h));
}
