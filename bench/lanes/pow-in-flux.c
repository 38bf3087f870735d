// Finite-volume fluxes: one call of pow (which may set errno) keeps a long body of divisions scalar.
#include "driver.h"

#include <math.h>

static inline double face(const double *p) { return -p[0] / 12 + 7 * p[1] / 12 + 7 * p[2] / 12 - p[3] / 12; }
static inline double jerk(const double *p) { return 3 * (p[1] - p[2]) + (p[3] - p[0]); }

KERNEL void fluxes(double *f, const double *q, int w, int h, double damp, double power) {
  long plane = (long)h * (w + 3);
  for (int y = 0; y < h; y++) {
    const double *p = q + y * (w + 3);
    double *o = f + y * (w + 3);
#ifndef BY_HAND
    for (int x = 0; x < w; x++) {
      double mass = face(p + x), u = face(p + plane + x) / mass, v = face(p + 2 * plane + x) / mass;
      double heat = face(p + 3 * plane + x) / mass, force = 27.5 * pow(mass * heat, power);
      o[x] = mass * u - damp * jerk(p + x);
      o[plane + x] = mass * u * u + force - damp * jerk(p + plane + x);
      o[2 * plane + x] = mass * u * v - damp * jerk(p + 2 * plane + x);
      o[3 * plane + x] = mass * u * heat - damp * jerk(p + 3 * plane + x);
    }
#else  // Split the loop before and after the call. The calls stay scalar, and keep their order.
    double mass[w], u[w], v[w], heat[w], raised[w];
    for (int x = 0; x < w; x++) {
      mass[x] = face(p + x), u[x] = face(p + plane + x) / mass[x];
      v[x] = face(p + 2 * plane + x) / mass[x], heat[x] = face(p + 3 * plane + x) / mass[x];
      raised[x] = mass[x] * heat[x];
    }
    for (int x = 0; x < w; x++) raised[x] = pow(raised[x], power);
#pragma clang loop vectorize(assume_safety)
    for (int x = 0; x < w; x++) {
      double force = 27.5 * raised[x];
      o[x] = mass[x] * u[x] - damp * jerk(p + x);
      o[plane + x] = mass[x] * u[x] * u[x] + force - damp * jerk(p + plane + x);
      o[2 * plane + x] = mass[x] * u[x] * v[x] - damp * jerk(p + 2 * plane + x);
      o[3 * plane + x] = mass[x] * u[x] * heat[x] - damp * jerk(p + 3 * plane + x);
    }
#endif
  }
}

void benchmark(void) {
  int w = SIZE(400), h = SIZE(200), n = 4 * h * (w + 3);
  double *q = new_input(F64, 1, n), *f = new_output(F64, 1, n);
  for (int i = 0; i < n; i++) q[i] = 1 + fabs(q[i]);
  TIME(fluxes(f, q, w, h, 0.01, 1.4));
}
