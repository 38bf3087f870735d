// A callee that keeps arrays for its caller leaves none of its own variables mapped, however it ends.
//
// RUN: %same %s %offload -Wno-vla-cxx-extension | FileCheck %s

#include "Inputs/ports.h"

struct Table {
  double values[N];
};

NOINLINE void through_frame(double *a, long n, double seed) {
  double fixed[N], sized[n];
  for (long i = 0; i < n; i++) fixed[i] = seed, sized[i] = i * seed;
  EACH(map(tofrom: fixed, sized[0:n], a[0:n])) a[i] += ++fixed[i] + ++sized[i];
}

NOINLINE void through_copy(double *a, long n, Table table) {
  double *values = table.values;
  EACH(map(tofrom: values[0:n], a[0:n])) a[i] += values[i]++;
}

NOINLINE void fails(double *a, long n, int step) {
  EACH(map(tofrom: a[0:n])) a[i] *= 2;
  if (step == 6) throw step;
}

NOINLINE void frames(double *a, long n) {
  static Table table;
  for (int step = 0; step < 10; step++) {
    through_frame(a, n, step);
    table.values[step] = step;
    through_copy(a, n, table);
  }
}

NOINLINE void throws(double *a, long n) {
  try {
    for (int step = 0; step < 10; step++) fails(a, n, step);
  } catch (int step) {
    printf("%d %g\n", step, a[1]);
  }
}

NOINLINE void halves(double *a, long n, int depth) {
  EACH(map(tofrom: a[0:n])) a[i] += depth;
  for (int part = 0; depth > 0 && part < 2; part++) halves(a, n, depth - 1);
}

__attribute__((optnone)) int main() {
  // CHECK: frames: 31000 up, 1000 down
  COUNT("frames", frames(A, N));
  // CHECK: throws: 1000 up, 1000 down
  COUNT("throws", throws(A, N));
  // CHECK: recursion: 1000 up, 1000 down
  COUNT("recursion", halves(A, N, 3));
}
