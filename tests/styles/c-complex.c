// A product of _Complex matrices keeps the language's rules for NaN and infinity.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/complex.h"

typedef double _Complex Complex;

NOINLINE void multiply(int n, Complex *c, const Complex *a, const Complex *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Complex sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static void compare(double *out) {
  multiply(opaque(N), (Complex *)out, (Complex *)left, (Complex *)right);
  show_parts(out);
}

int main(void) {
  fill_finite();
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(result);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(left);
  fill_special();
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(result);
}
