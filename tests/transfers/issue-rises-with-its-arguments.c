// The arithmetic and the loads behind the arguments rise too, unless the work produces one.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

struct View {
  double **rows;
  long first, length;
};

#define STEP(x) (((x) * 5 + 3) ^ k)
#define STEP4(x) STEP(STEP(STEP(STEP(x))))

NOINLINE void deep(double *a, double *b, long n, unsigned long k) {
  work(b, n);
  long length = n + STEP4(STEP4(STEP4(STEP4(STEP4(STEP4(k)))))) % 7;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop
#pragma omp target enter data map(to: a[0:length])
}

NOINLINE void loaded(const struct View *view, double *b, long n) {
  work(b, n);
  double *a = view->rows[view->first];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop
#pragma omp target enter data map(to: a[0:view->length])
}

NOINLINE void produced(double *a, double *b, long n) {
  long length = n;
  for (long i = 0; i < n; i++) length += b[i] > 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}which gives it an argument
#pragma omp target enter data map(to: a[0:length])
}

int main(void) {
  // CHECK: ferrite: deep:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), deep(A, B, N, 12345));
  // CHECK: ferrite: loaded:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), loaded(&(struct View){(double *[]){C, A}, 1, N}, B, N));
  COMPARE(produced(A, B, N));
}
