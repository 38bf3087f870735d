// An exception that leaves a window waits for the transfer, before a destructor or handler runs.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

struct Spoiler {
  double *a;
  ~Spoiler() { a[N - 1] = 7; }
};

static NOINLINE void check(double value, double most) {
  if (value > most) throw 1;
}

NOINLINE void may_throw(double *a, double *b, long n, double most) {
  Spoiler spoiler{a};
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
  check(b[0], most);
}

NOINLINE void throws_first(double *a, double *b, long n, double most) {
  work(b, n);
  check(b[0], most);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split
#pragma omp target enter data map(to: a[0:n])
}

int main() {
  // CHECK: may_throw{{.*}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(try { hold_copy_until_change(&B[N - 1]), may_throw(A, B, N, 0); } catch (int) { A[0] = 5, puts("caught"); });
  // CHECK: may_throw{{.*}}: transfer issued
  COMPARE(may_throw(A, B, N, 9));
  COMPARE(try { throws_first(A, B, N, 0); } catch (int) { puts("caught"); });
}
