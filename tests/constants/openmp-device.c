// The pass runs on the device module of an OpenMP program.
//
// REQUIRES: x86_64
// DEFINE: %{openmp} = -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu
// RUN: %ir %{openmp} --offload-device-only %s | FileCheck %s
// RUN: %stock %{openmp} --offload-device-only %s | FileCheck %s --check-prefix=STOCK
// RUN: %same %s %{openmp} -Wl,-rpath,%libdir,--allow-shlib-undefined \
// RUN:   | FileCheck %s --check-prefix=REMARK

#include "Inputs/observe.h"

int main(void) {
  unsigned i = opaque(35), sum, entry;
  // CHECK-LABEL: define {{.*}} @__omp_offloading_
  // CHECK: store i32 74850
  // STOCK-LABEL: define {{.*}} @__omp_offloading_
  // STOCK-NOT: store i32 74850
  // REMARK: 300 loads of {{.*}} replaced by constants
#pragma omp target map(from : sum, entry)
  {
    struct settings s = {INITIAL_FIELDS};
    s.table[i & 15] = i;
    sum = SUM;
    entry = s.table[i >> 4 & 15];
  }
  observe(sum), observe(entry);
}
