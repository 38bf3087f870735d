// The new body of an inline function is linked once, and identical nests in a module share one body.
//
// DEFINE: %{flags} = -O3 -march=native -I %S/../support
// RUN: %ferrite %{flags} -DUNIT -c %s -o %t.1.o && cp %t.1.o %t.2.o
// RUN: %ferrite %{flags} -DUNIT -march=x86-64 -c %s -o %t.baseline.o
// RUN: %ferrite %{flags} -c %s -o %t.main.o
// RUN: clang++ %t.main.o -o %t.alone && clang++ %t.main.o %t.1.o %t.2.o -o %t.three
// RUN: llvm-nm -j %t.alone | grep '\.ferrite' > %t.alone.names
// RUN: llvm-nm -j %t.three | grep '\.ferrite' | diff - %t.alone.names
//
// An object for another processor has other bodies, which must not be taken for these.
// RUN: llvm-nm -j %t.baseline.o | grep 'product.*\.ferrite' | not grep -Ff %t.alone.names
//
// RUN: FileCheck %s --check-prefix=NAMES < %t.alone.names
// RUN: %same %s %trace %t.1.o | FileCheck %s
// REQUIRES: avx2

#include "check.h"

#include <initializer_list>

#define NEST(sign)                                                                                 \
  for (int i = 0; i < n; i++)                                                                      \
    for (int j = 0; j < n; j++)                                                                    \
      for (int k = 0; k < n; k++) c[i * n + j] sign a[i * n + k] * b[k * n + j];

NOINLINE inline void product(int n, int *c, const int *a, const int *b) { NEST(+=) }
[[gnu::used]] static auto keep = &product;

#ifndef UNIT
// NAMES-DAG: product{{.*}}.ferrite.{{[0-9a-f]+$}}
// NAMES-DAG: {{first|second}}{{.*}}.ferrite
// NAMES-DAG: differs{{.*}}.ferrite
// RUN: %ferrite %{flags} -c %s -o - | llvm-nm -j - | grep -E '(first|second).*\.ferrite$' | count 1
NOINLINE void first(int n, long *c, const long *a, const long *b) { NEST(+=) }
NOINLINE void second(int n, long *c, const long *a, const long *b) { NEST(+=) }
NOINLINE void differs(int n, long *c, const long *a, const long *b) { NEST(-=) }

int main() {
  enum { N = 131 };
  static int a[N * N], c[N * N];
  static long b[N * N], d[N * N];
  fill(a, N * N), fill(b, N * N);
  // CHECK-COUNT-4: optimized version ran
  product(opaque(N), c, a, a), show("product", c, sizeof c);
  for (auto nest : {first, second, differs}) nest(opaque(N), d, b, b), show("d", d, sizeof d);
}
#endif
