// The host reads the result of use_device_ptr and use_device_addr at once.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *DevicePointer$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

void use(double *);

void pointer(double *restrict a, double *restrict b, long n) {
  work(b, n);
  // CHECK: transfer not split: the host needs its device address at once
#pragma omp target data map(to: a[0:n]) use_device_ptr(a)
  use(a);
}

void address(double *restrict a, double *restrict b, long n) {
  work(b, n);
  // CHECK: transfer not split: the host needs its device address at once
#pragma omp target data map(to: a[0:n]) use_device_addr(a[0:n])
  use(a);
}
