// The data of one std::vector is uploaded while the host works on another.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <vector>

NOINLINE void upload(std::vector<double> &sent, std::vector<double> &kept) {
  double *a = sent.data();
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: a[0:sent.size()])
  for (size_t i = 0; i < kept.size(); i++) kept[i] += 3;
}

int main() {
  std::vector<double> sent(N, 1), kept(N, 2);
  // CHECK: upload{{.*}}: transfer issued
  // CHECK: order: work ended before copy
  hold_copy_until_change(&kept.back()), upload(sent, kept), show_and_unmap(sent.data());
  // CHECK: upload{{.*}}: transfer {{not issued|awaited early}}; failed check: overlap
  hold_copy_until_wait(), upload(sent, sent), show_and_unmap(sent.data());
}
