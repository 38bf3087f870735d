// What the host does between kernels costs only where it happens, and never much more than a copy.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

__attribute__((weak)) void complain(void) { show("A", A, N * sizeof *A); }

NOINLINE void checks(double *a, long n, long bad) {
  for (long step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    for (long k = 0; k < n; k++)
      if ((step * n + k) % 9973 == bad) complain();
  }
}

NOINLINE void scales(double *a, long n) { EACH(map(tofrom: a[0:n])) a[i] /= 2; }

// Each element is read by itself, since the loop may launch a kernel.
NOINLINE void element_by_element(double *a, long n) {
  double sum = 0;
  for (long step = 0; step < 10; step++)
    for (long k = 0; k < n; k++) {
      if (k % 9973 == step) scales(a, n);
      sum += a[k];
    }
  printf("%a\n", sum);
}

NOINLINE void shifts(double *a, long n) { EACH(map(tofrom: a[0:n])) a[i] += 2; }

// One launch serves four arrays in turn.
NOINLINE void rotates(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) shifts(a + step % 4 * n, n);
}

NOINLINE void frees(double *a, double *dead, long n) {
  for (long step = 0; step < 10; step++) EACH(map(tofrom: a[0:n], dead[1:n])) a[i] += ++dead[i + 1];
  free(dead);
  shifts(a, n);
}

NOINLINE void dumps(double *a, double *b, long n, FILE *file) {
  for (long step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n], b[0:n])) a[i] += ++b[i];
    fwrite(a, sizeof *a, n / 10, file);
  }
}

__attribute__((optnone)) int main(void) {
  // CHECK: passes: 1000 up, 1000 down
  COUNT("passes", checks(A, N, -1));
  // CHECK: complains: 2000 up, 2000 down
  COUNT("complains", checks(A, N, 4500));
  // CHECK: elements: 10000 up, 10000 down
  COUNT("elements", element_by_element(A, N));
  // CHECK: rotates: {{[1-4][0-9][0-9][0-9]}} up
  COUNT("rotates", rotates(A, N / 2, 100));
  // CHECK: frees: 2000 up, 1000 down
  COUNT("frees", frees(A, calloc(N + 1, sizeof *A), N));
  // CHECK: dumps: 2000 up, 2900 down
  COUNT("dumps", dumps(A, B, N, tmpfile()));
}
