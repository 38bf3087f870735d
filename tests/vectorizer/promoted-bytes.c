// Arithmetic that C promotes to int is done in 16 bits where its values fit, and only there.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// RUN: %if x86_64 %{ %ferrite -O3 -march=x86-64-v3 %force %disable=scops -I %S/../support -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=ASSEMBLY %}

#define ELEMENT uint8_t
#include "../loops/Inputs/arrays.h"

// ASSEMBLY-LABEL: {{^}}smooth.ferrite.lanes:
// ASSEMBLY-NOT: vpabsd
// ASSEMBLY: vpabsw {{.*}}ymm
NOINLINE void smooth(long n, uint8_t *y, const uint8_t *a, const uint8_t *b, int limit) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (long i = 0; i < n; i++) {
    int step = b[i] - a[i];
    if (abs(step) >= limit) continue;
    int value = a[i] + ((5 * step + 4) >> 3) + (a[i] * b[i] >> 12);
    y[i] = value < 0 ? 0 : value > 255 ? 255 : value;
  }
}

// ASSEMBLY-LABEL: {{^}}cube.ferrite.lanes:
// ASSEMBLY: vpmulld
NOINLINE void cube(long n, uint8_t *y, const uint8_t *a, const uint8_t *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (long i = 0; i < n; i++) y[i] = (a[i] * b[i] * (a[i] - b[i])) >> 17;
}

int main(void) {
  static const int limits[] = {-70000, -1, 0, 40, 255, 256, 32768, 65536 + 40};
  // CHECK: ferrite: smooth:{{[0-9]+}}: optimized version ran
  for (int i = 0; i < opaque(8); i++) COMPARE(smooth(2003, A, B, C, limits[i]));
  // CHECK: ferrite: cube:{{[0-9]+}}: optimized version ran
  COMPARE(cube(2003, A, B, C));
}
