// A step of gradient descent with momentum, as four passes over arrays that no cache holds.
// Group: others
#include "driver.h"

KERNEL void descend(size_t n, double *weight, double *velocity, double *gradient) {
  for (size_t i = 0; i < n; i++)
    gradient[i] += 0.01 * weight[i];
  for (size_t i = 0; i < n; i++)
    velocity[i] = 0.9 * velocity[i] + gradient[i];
  for (size_t i = 0; i < n; i++)
    weight[i] -= 0.1 * velocity[i];
  for (size_t i = 0; i < n; i++)
    weight[i] = weight[i] < 0 ? 0 : weight[i];
}

void benchmark(void) {
  size_t rows = SIZE(2003), columns = SIZE(1997);
  void *weight = new_output(F64, rows, columns), *velocity = new_output(F64, rows, columns);
  void *gradient = new_output(F64, rows, columns);
  TIME(descend(rows * columns, weight, velocity, gradient));
}
