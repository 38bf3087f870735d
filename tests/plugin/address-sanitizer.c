// AddressSanitizer finds no fault in the new code, and still finds the program's own.
//
// RUN: %same %s %trace -fsanitize=address | FileCheck %s --implicit-check-not=kernel
// RUN: not %t.ferrite overflow 2>&1 | FileCheck %s --check-prefix=FAULT
//
// Only a forced build spends the time on a register kernel.
// RUN: %same %s %trace %force -fsanitize=address | FileCheck %s --check-prefixes=CHECK,FORCED
// FORCED-DAG: register kernel
// RUN: not %t.ferrite overflow 2>&1 | FileCheck %s --check-prefix=FAULT

#include "check.h"

NOINLINE void product(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// The leak checker cannot run under a tracer, which some containers have.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

int main(int argc, char **argv) {
  enum { N = 67 };
  size_t count = N * N - (argc > 1);
  double *a = calloc(N * N, sizeof *a), *b = calloc(count, sizeof *b), *c = calloc(N * N, sizeof *c);
  fill(a, N * N), fill(b, count);
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  // FAULT: AddressSanitizer: heap-buffer-overflow
  product(N, c, a, b);
  show("c", c, N * N * sizeof *c);
}
