// A download restores s->p, outside its section. `restrict` says nothing about those bytes.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: download split: {{.*}} tested at run time
// CHECK: ferrite: f:{{[0-9]+}}: transfer issued

#include "check.h"

#define N (1 << 18)
typedef struct { double *p; double in[N]; } S;
S g; double x[8], y[8], w[N];
NOINLINE void f(double *restrict in, S *s, long n) {
#pragma omp target update from(in[0:n])
  s->p = y;
  for (long i = 0; i < n; i++) w[i] += i;
}

int main(void) {
  g.p = x;
#pragma omp target enter data map(to: g)
#pragma omp target enter data map(to: g.p[0:8])
  f(g.in, &g, N);
  printf("%d\n", g.p == y);
}
