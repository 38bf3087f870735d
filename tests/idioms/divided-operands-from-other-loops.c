// A dividend may be computed in an inner loop, and a bound by an earlier loop that is cut into rows too.
//
// RUN: %same %s -fno-unroll-loops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void from_inner(int n, int q, double *restrict to, const double *from) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = i; k < i + q && k < n; k++) sum += from[k];
    for (int k = 0; k < q; k++) sum = sum * 0.5 + from[k];
    to[i] = sum + from[(i + q) % n];
  }
}

NOINLINE void from_earlier(int n, int m, double *restrict to, const double *from) {
  int i;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (i = 0; i < n; i++) to[i] = from[i % m];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (int j = 0; j < i; j++) to[j] += from[j / m];
}

int main(void) {
  for (int n = 0; n < 200; n += 33) {
    COMPARE(from_inner(opaque(n), opaque(5), A, B));
    COMPARE(from_earlier(opaque(n), opaque(20), A, B));
  }
}
