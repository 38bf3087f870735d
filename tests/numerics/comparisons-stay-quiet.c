// A comparison that is quiet in the source, or that no NaN reaches, raises nothing in vectors.
//
// RUN: %same %s %trace %force | FileCheck %s
// RUN: %if x86_64 %{ %same %s %trace %force -march=x86-64 | FileCheck %s %}
// RUN: %if runs-aarch64 %{ %same %s %trace %force %aarch64 | FileCheck %s %}
// RUN: %if x86_64 %{ %ferrite -O3 -march=x86-64-v4 -I %S/../support -S %s -o - | FileCheck %s --check-prefix=WIDE %}
//
// WIDE: vcmplt_oqpd {{.*}}zmm

#include "check.h"
#include <fenv.h>
#include <math.h>

#define EACH(i) for (int i = 0; i < n; i++)

NOINLINE void count(int n, double *c, double *a, double *b) {
  EACH(i) EACH(j) EACH(k) {
    double x = a[i * n + k], y = b[k * n + j];
    if (!isnan(x) && !isnan(y) && x < y) c[i * n + j] += 1;
  }
}

NOINLINE void positive(int n, double *c, double *a, double *b) {
  EACH(i) EACH(j) EACH(k) if (isgreater(b[k * n + j], 0)) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static double a[10000], b[10000], c[10000];

__attribute__((optnone)) int main(void) {
  fill(a, 10000), fill(b, 10000), b[5] = NAN;
  // CHECK: count{{.*}}: optimized version ran
  // CHECK-NEXT: positive{{.*}}: optimized version ran
  // CHECK-NEXT: invalid 0
  count(100, c, a, b), positive(100, c, a, b);
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  show("c", c, sizeof c);
}
