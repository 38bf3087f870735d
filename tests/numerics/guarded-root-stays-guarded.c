// The back end would take a guarded square root out of the original loop, which it leaves in place
// without the plugin. A function that stays as it was gets no fence.
//
// REQUIRES: x86_64
// RUN: %same %s %trace -O2 -march=x86-64 | FileCheck %s
// RUN: %ferrite -O2 -march=x86-64 -I%S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "check.h"
#include <fenv.h>
#include <math.h>

// IR-LABEL: define {{.*}} @weigh(
// IR: load volatile float
NOINLINE float weigh(int n, int m, int p, const double *z, double a[][n]) {
  float s = 1;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < p; k += 2)
        s -= (float)z[i] > 0 ? sqrtf((float)z[i]) * (float)a[i][j] : (float)a[i][j];
  return s;
}

// IR-LABEL: define {{.*}} @search(
// IR-NOT: load volatile
// IR: ret
NOINLINE int search(const float *x, float z) {
  int i = 0;
  while (x[i] < 0 || x[i] < sqrtf(z)) i++;
  return i;
}

static double z[8], a[8][8];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 8; i++) z[i] = i % 3 - 1;
  // CHECK: original ran
  // CHECK: invalid 0
  printf("%g\n", weigh(1, 8, 5, z, (void *)a));
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
}
