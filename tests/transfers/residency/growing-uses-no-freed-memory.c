// An array grows into its margins with no association. LLVM 22's `omp_target_disassociate_ptr`
// uses freed memory, which these settings of the allocator turn into an abort.
//
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 MALLOC_PERTURB_=64 %same %s %offload %trace \
// RUN:   | FileCheck %s
// RUN: llvm-nm %t.ferrite | not grep associate_ptr
// CHECK-COUNT-2: array kept
// CHECK-NOT: array kept

#include <stdio.h>
#include <stdlib.h>
int main(void) {
  volatile long size = 1 << 18;
  long n = size;
  double *a = calloc(n, 8), *b = calloc(n, 8);
  a[n / 2] = 1;
  for (int step = 0; step < 10; step++) {
#pragma omp target teams distribute parallel for map(to: a[0:n]) map(from: b[1:n-2])
    for (long i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
    double *old = a; a = b; b = old;
  }
  printf("%g\n", a[n / 2]);
}
