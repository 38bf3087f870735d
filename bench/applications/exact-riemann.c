// Pressure and velocity between the waves of the exact Riemann problem at each face of a gas tube.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  double density, velocity, pressure;
} State;

typedef struct {
  double pressure, velocity;
} Star;

// The jump in velocity across the wave that takes a state to the pressure p, and its derivative.
static void wave_curve(double p, const State *s, double sound, double gamma, double *jump,
                       double *slope) {
  if (p > s->pressure) { // A shock.
    double a = 2 / ((gamma + 1) * s->density);
    double b = (gamma - 1) / (gamma + 1) * s->pressure;
    double root = sqrt(a / (p + b));
    *jump = (p - s->pressure) * root;
    *slope = root * (1 - 0.5 * (p - s->pressure) / (p + b));
  } else { // A rarefaction.
    double ratio = p / s->pressure;
    double power = pow(ratio, (gamma - 1) / (2 * gamma));
    *jump = 2 * sound / (gamma - 1) * (power - 1);
    *slope = power / (ratio * s->density * sound);
  }
}

KERNEL void solve_faces(int cells, const State *gas, double gamma, Star *star) {
  const double least_pressure = 1e-8, tolerance = 1e-10;
  for (int i = 0; i < cells - 1; i++) {
    const State *left = &gas[i], *right = &gas[i + 1];
    double cl = sqrt(gamma * left->pressure / left->density);
    double cr = sqrt(gamma * right->pressure / right->density);
    double du = right->velocity - left->velocity;
    double p = 0.5 * (left->pressure + right->pressure) -
               0.125 * du * (left->density + right->density) * (cl + cr);
    if (p < least_pressure)
      p = least_pressure;

    double fl, fr, change;
    int steps = 0;
    do {
      double dl, dr;
      wave_curve(p, left, cl, gamma, &fl, &dl);
      wave_curve(p, right, cr, gamma, &fr, &dr);
      double next = p - (fl + fr + du) / (dl + dr);
      if (next < least_pressure)
        next = least_pressure;
      change = 2 * fabs(next - p) / (next + p);
      p = next;
    } while (change > tolerance && ++steps < 20);

    star[i].pressure = p;
    star[i].velocity = 0.5 * (left->velocity + right->velocity + fr - fl);
  }
}

void benchmark(void) {
  int cells = SIZE(300000);
  State *gas = malloc(cells * sizeof *gas);
  // Sound waves over slabs of compressed and thin gas.
  for (int i = 0; i < cells; i++) {
    double wave = 1 + 0.2 * sin(0.03 * i) + 0.05 * sin(0.11 * i);
    bool compressed = i / 400 % 2;
    gas[i].density = (compressed ? 1 : 0.125) * wave;
    gas[i].pressure = (compressed ? 1 : 0.1) * pow(wave, 1.4);
    gas[i].velocity = 0.3 * sin(0.021 * i);
  }
  Star *star = new_output(F64, cells - 1, 2);
  TIME(solve_faces(cells, gas, 1.4, star));
  free(gas);
}
