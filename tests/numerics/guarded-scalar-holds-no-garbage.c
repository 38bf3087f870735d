// LLVM turns `(c ? root : x) > 0.5` into `c && root > 0.5`, and may compare first. So a scalar that is saved
// under a test must hold something harmless where that fails.
//
// RUN: %same %s %trace %force -march=native | FileCheck %s
// RUN: %ferrite -O3 %force -I %S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
//
// IR-LABEL: define {{.*}}@roots.ferrite
// IR: phi float {{.*}}[ 1.000000e+00,
// IR-NOT: phi float {{.*}}undef

#define ELEMENT float
#include "../loops/Inputs/arrays.h"
#include <fenv.h>
#include <math.h>

NOINLINE void roots(int n, float a[n][n], float b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      float x = b[i][j], y = x > 0.5f ? sqrtf(x - 0.5f) : x;
      a[i][j] = y > 0.5f ? sqrtf(y - 0.5f) : x;
    }
}

int main(void) {
  // CHECK: ferrite: roots:{{[0-9]+}}: optimized version ran
  COMPARE(feclearexcept(FE_ALL_EXCEPT); roots(opaque(99), A, B); printf("%d\n", fetestexcept(FE_ALL_EXCEPT)));
}
