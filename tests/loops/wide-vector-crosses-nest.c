// Two functions may disagree on how to pass a vector of over 16 bytes, so none is passed. One that
// stays inside the nest is no obstacle.
//
// RUN: %same %s %force | FileCheck %s

#include "check.h"

typedef double Wide __attribute__((vector_size(64)));

NOINLINE void add_invariant(int n, Wide *a, const Wide *step) {
  Wide value = *step;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{.*}} a wide vector that enters or leaves
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] += value;
}

NOINLINE void square(int n, Wide *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] *= a[i * n + j];
}

int main(void) {
  static Wide a[400], step = {1, 2, 3, 4, 5, 6, 7, 8};
  add_invariant(opaque(20), a, &step);
  square(opaque(20), a);
  show("a", a, sizeof a);
}
