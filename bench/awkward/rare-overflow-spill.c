// Reservoirs that seldom overflow. The while loop mostly runs zero times and now and then hundreds.
// Its divisions are invariant and guarded: some divisors are zero.
#include "driver.h"

KERNEL void spill(int rows, int columns, const double *level, const double *capacity, const double *area, const int *budget,
                  const int *gates, double *left, int *fees) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      double x = level[r * columns + c];
      int fee = 0;
      while (x > capacity[c]) {
        if (gates[r] != 0)
          fee += budget[c] / gates[r] + budget[c] % gates[r];
        if (area[c] > 0)
          x -= capacity[c] / area[c];
        else
          x *= 0.5;
      }
      left[r * columns + c] = x;
      fees[r * columns + c] = fee;
    }
}

void benchmark(void) {
  int rows = SIZE(1500), columns = SIZE(900);
  double *level = new_input(F64, rows, columns), *capacity = new_input(F64, 1, columns), *area = new_input(F64, 1, columns);
  int *budget = new_input(I32, 1, columns), *gates = new_input(I32, 1, rows);
  double *left = new_output(F64, rows, columns);
  int *fees = new_output(I32, rows, columns);
  for (int c = 0; c < columns; c++) {
    capacity[c] = 3 + capacity[c];
    area[c] = area[c] < -0.7 ? 0 : 10 + 4 * area[c];
    budget[c] += 1000;
  }
  for (int r = 0; r < rows; r++)
    gates[r] = (gates[r] + 100) % 5;
  for (int i = 0; i < rows * columns; i++)
    level[i] = level[i] > 0.98 ? 4 + 4000 * (level[i] - 0.98) : 1 + level[i];
  TIME(spill(rows, columns, level, capacity, area, budget, gates, left, fees));
}
