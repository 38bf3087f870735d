// The next kernel's upload runs during this kernel, if it is sure to follow and their data is disjoint.
//
// RUN: %same %s %offload %trace | FileCheck %s

#define N (1 << 17)
#include "Inputs/ports.h"

NOINLINE void pair(double *a, double *b, double *c, long n, long goes_on) {
  EACH(map(tofrom: a[0:n])) a[i] += 1;
  if (goes_on)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} the kernel's upload overlaps the kernel before it (line [[@LINE-2]])
    EACH(map(to: b[0:n]) map(from: c[0:n])) c[i] = b[i] * 2;
}

NOINLINE void chunks(double *a, long n, long count) {
  for (long chunk = 0; chunk < count; chunk++) {
    double *part = a + chunk * n;
    EACH(map(tofrom: part[0:n])) part[i] += chunk;
  }
}

NOINLINE void written_between(double *a, double *b, long n) {
  EACH(map(tofrom: a[0:n])) a[i] += 1;
  b[7] = 3;
  EACH(map(to: b[0:n]) map(tofrom: a[0:n])) a[i] += b[i];
}

NOINLINE void chunks_on_devices(double *a, long n, long count) {
  for (long chunk = 0; chunk < count; chunk++) {
    double *part = a + chunk * n;
    omp_set_default_device(chunk % omp_get_num_devices());
    EACH(map(tofrom: part[0:n])) part[i] += chunk;
  }
}

// A section does not stay if the kernel also gets a plain pointer to it.
NOINLINE void chunks_by_value(double *a, long n, long count) {
  for (long chunk = 0; chunk < count; chunk++) {
    double *part = a + chunk * n, *same = part;
    EACH(map(tofrom: part[0:n]) is_device_ptr(same)) part[i] += same != NULL;
  }
}

NOINLINE void number_like_an_address(double *a, double *b, long n, uintptr_t key) {
  EACH(map(tofrom: a[0:n])) a[i] += 1;
  EACH(map(tofrom: b[0:n])) b[i] += key != 0;
}

int main(void) {
  // CHECK: ferrite: number_like_an_address:{{[0-9]+}}: transfer issued
  // CHECK: number: 262144 up, 262144 down
  COUNT("number", number_like_an_address(A, B, N, (uintptr_t)(B + 1)));
  // CHECK: ferrite: pair:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before kernel
  // CHECK: disjoint: 262144 up, 262144 down
  COUNT("disjoint", hold_next_kernel(), pair(A, B, C, N, opaque(1)));
  // CHECK-NOT: issued
  // CHECK: same: 131072 up, 262144 down
  COUNT("same", pair(A, A, C, N, opaque(1)));
  // CHECK-NOT: issued
  // CHECK: none follows: 131072 up, 131072 down
  COUNT("none follows", pair(A, NULL, NULL, N, opaque(0)));
  // CHECK-NOT: issued
  // CHECK: written between: 262144 up, 131072 down
  COUNT("written between", written_between(A, B, N));
  // The last chunk ends at a page that cannot be read.
  // CHECK: ferrite: chunks:{{[0-9]+}}: transfer issued
  // CHECK-NOT: issued
  // CHECK: chunks: 262144 up, 262144 down
  COUNT("chunks", chunks(A, N, opaque(2)));
  // CHECK-NOT: issued
  // CHECK: by value: 262144 up, 262144 down
  COUNT("by value", chunks_by_value(A, N, opaque(2)));
  // CHECK-NOT: issued
  // CHECK: on devices: 262144 up, 262144 down
  COUNT("on devices", chunks_on_devices(A, N, opaque(2)));
}
