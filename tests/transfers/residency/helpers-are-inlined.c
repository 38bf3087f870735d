// Helpers with kernels are inlined. One that forbids it, or has large variables, is called as a guest.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define ADD(name)                                                                                  \
  void name(double *x, const double *y, long n) {                                                  \
    EACH(map(tofrom: x[0:n]) map(to: y[0:n])) x[i] += y[i];                                        \
    EACH(map(tofrom: x[0:n])) x[i] /= 2;                                                           \
  }

ADD(add)
NOINLINE ADD(add_apart)

NOINLINE void together(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) add(a, b, n), add(b, a, n);
}

NOINLINE void apart(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) add_apart(a, b, n), add_apart(b, a, n);
}

void add_table(double *x, long n) {
  double table[N / 4];
  EACH(map(from: table) map(to: x[0:n])) table[i / 4] = x[i];
  EACH(map(to: table) map(from: x[0:n])) x[i] = table[(n - 1 - i) / 4] + 1;
}

// With a table in each of its frames, this would overflow the stack.
NOINLINE double descends(double *a, long n, long depth) {
  if (depth > 0) return descends(a, n, depth - 1) / 2 + depth;
  for (int step = 0; step < 5; step++) add_table(a, n), add_table(a + n, n);
  return a[0];
}

int main(void) {
  // CHECK: deep: {{[0-9]+}} up
  COUNT("deep", printf("%a\n", descends(A, N, opaque(5000))));
  // CHECK: together: 2000 up, 2000 down
  COUNT("together", together(A, B, N, 5));
  // CHECK: apart: 2000 up, 2000 down
  COUNT("apart", apart(A, B, N, 1));
}
