// -ferrite-profile has a row for each directive, with what became of its copies.
//
// RUN: %same %s %offload %profile | FileCheck %s

#include "check.h"

enum { N = 1 << 20 };

int main(void) {
  double *a = malloc(N * sizeof *a);
  fill(a, N);
  for (int step = 0; step < 20; step++) {
    // CHECK: {{ 20 +}}profile.c:[[@LINE+2]], in main: offloading
    // CHECK-NEXT: {{[0-9]+}}x {{.*}}
#pragma omp target map(tofrom : a[0:N])
    for (int i = 0; i < N; i++) a[i] += 1;
  }
  show("a", a, N * sizeof *a);
}
