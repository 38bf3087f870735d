// Two globals are apart without a test at run time.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

double sent[N], kept[N];

NOINLINE void apart(void) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop, and stops at {{[^;]*}}touches the mapped data [
#pragma omp target enter data map(to: sent)
  work(kept, N);
  sent[N - 1] = 7;
}

NOINLINE void same(void) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}which touches the mapped data
#pragma omp target enter data map(to: sent)
  work(sent, N);
}

int main(void) {
  fill(sent, N);
  // CHECK: ferrite: apart:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  hold_copy_until_change(&kept[N - 1]), apart(), show_and_unmap(sent);
  same(), show_and_unmap(sent);
}
