// A transfer that the compile step has split is not split again at the link.
//
// REQUIRES: x86_64
// RUN: %ferrite -O3 -flto -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu --offload-host-only \
// RUN:   -Rpass=ferrite -c %s -o %t.bc 2>&1 | grep 'upload split'
// RUN: %opt -passes='lto<O3>' -pass-remarks=ferrite -pass-remarks-missed=ferrite-transfers \
// RUN:   -disable-output %t.bc 2>&1 | count 0

void upload(int n, double *restrict a, double *restrict b) {
#pragma omp target enter data map(to : a[0 : n])
  for (int i = 0; i < n; i++) b[i] *= 3;
}
