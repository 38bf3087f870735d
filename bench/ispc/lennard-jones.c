// The original's set-up and outputs, with the ISPC version in place of the timed statement.
#include "driver.h"

struct system;
double compute_forces_ispc(const struct system *sys, double (*force)[3]);

#undef TIME
#define TIME(original)                                                                             \
  while (next_run())                                                                               \
  *energy = compute_forces_ispc(&sys, force)

#include "../applications/lennard-jones.c"
