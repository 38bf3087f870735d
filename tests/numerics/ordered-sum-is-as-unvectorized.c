// On AArch64 the plain build splits the multiply-adds of a sum in its vector loop, and fuses them in
// the remainder. An optimized nest gives the unvectorized result, whichever version runs.
//
// REQUIRES: runs-aarch64
// DEFINE: %{flags} = %aarch64 -O3 -static -fuse-ld=lld %s
// RUN: clang %{flags} -o %t.plain
// RUN: clang %{flags} -fno-vectorize -fno-slp-vectorize -o %t.scalar
// RUN: %ferrite %{flags} %trace -o %t.ferrite
// RUN: %ferrite %{flags} %trace -Xclang -mllvm -Xclang -ferrite-context=n=199 -fno-discard-value-names \
// RUN:   -o %t.original
// RUN: qemu-aarch64 %t.scalar > %t.expected
// RUN: qemu-aarch64 %t.plain | not diff %t.expected -
// RUN: qemu-aarch64 %t.ferrite 2> %t.trace | diff %t.expected -
// RUN: FileCheck %s < %t.trace
// RUN: qemu-aarch64 %t.original 2> %t.trace | diff %t.expected -
// RUN: FileCheck %s --check-prefix=ORIGINAL < %t.trace
//
// CHECK: matvec{{.*}}: optimized version ran
// ORIGINAL: matvec{{.*}}: original ran

#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void matvec(int n, double *y, const double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++) s += a[i * n + j] * x[j];
    y[i] = s;
  }
}
double a[200 * 200], x[200], y[200];
int main(void) {
  volatile int n = 200;
  unsigned long hash = 0, bits;
  for (int i = 0; i < n * n; i++) a[i] = drand48() - 0.5, x[i % n] = drand48();
  matvec(n, y, a, x);
  for (int i = 0; i < n; i++) __builtin_memcpy(&bits, y + i, 8), hash = hash * 1000003 ^ bits;
  printf("%016lx\n", hash);
}
