// A complex<float> is loaded as a vector, whose lanes count as two elements.
//
// RUN: %same %s %trace | FileCheck %s

#include <complex>

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

using Complex = std::complex<float>;

NOINLINE void multiply(int n, Complex *c, const Complex *a, const Complex *b) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Complex sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main() {
  Complex *a = (Complex *)A, *b = (Complex *)B, *c = (Complex *)C;
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  COMPARE(multiply(opaque(67), c, a, b));
  // Only the last element of the result is shared, which keeps the values finite.
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(multiply(opaque(67), c, c + 67 * 67 - 1, b));
}
