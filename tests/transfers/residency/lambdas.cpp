// An array stays if the pointer that a lambda has captured is within the section.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void from(long first, double *a, double *b, long n) {
  auto add = [=](long i) { b[first + i] += a[first + i]; };
  for (int step = 0; step < 10; step++) EACH(map(to: a[first:n]) map(tofrom: b[first:n])) add(i);
}

NOINLINE void writes_input(double *a, double *b, long n) {
  auto add = [=](long i) { b[i] += a[i]++; };
  for (int step = 0; step < 10; step++) EACH(map(to: a[0:n]) map(tofrom: b[0:n])) add(i);
}

int main() {
  // CHECK: within: 2050 up, 1000 down
  COUNT("within", from(opaque(0), A, B, N));
  // CHECK: before: 20050 up, 10000 down
  COUNT("before", from(opaque(1), A, B, N));
  // CHECK: writes its input: 11040 up, 1000 down
  COUNT("writes its input", writes_input(A, B, N));
}
