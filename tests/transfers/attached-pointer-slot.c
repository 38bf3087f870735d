// An upload attaches its pointer on the device, so the pointer must not change before the wait.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

struct Holder {
  double *data;
};

NOINLINE void attach(struct Holder *holder, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop, and stops at {{.*}}the mapped data
#pragma omp target enter data map(to: holder->data[0:n])
  work(b, n);
  holder->data = b;
}

HELPER int is_attached(struct Holder *holder, double *data) {
  return ((struct Holder *)omp_get_mapped_ptr(holder, 0))->data == omp_get_mapped_ptr(data, 0);
}

int main(void) {
  reset();
  struct Holder holder = {A};
#pragma omp target enter data map(to: holder)
  // CHECK: ferrite: attach:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  hold_copy_until_change(&B[N - 1]), attach(&holder, B, N);
  show_and_unmap(B);
  return !is_attached(&holder, A);
}
