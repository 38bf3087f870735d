// A bounds test of `i * n + j` is made once, before the nest. If it can fail, the original runs, and
// throws at the same iteration.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"
#include <stdexcept>
#include <vector>

using Cells = std::vector<double>;

NOINLINE void product(long n, long ld, Cells &c, const Cells &a) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop nest optimized: {{.*}}register kernel
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c.at(i * n + j) += a.at(i * ld + k) * a.at(k * ld + j);
}

NOINLINE void twice(long n, Cells &c) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop nest optimized: cleared for the vectorizer
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) c.at(i * n + j) *= 2;
}

NOINLINE void gather(long n, Cells &c, const Cells &a, const long *order) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: an assertion or a throw depends on data
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) c[i * n + j] = a.at(order[i] * n + j);
}

static void run(long n, long ld, long c_size, long a_size) {
  Cells c(opaque(c_size)), a(opaque(a_size));
  fill(a.data(), a.size());
  try {
    product(opaque(n), opaque(ld), c, a);
    twice(opaque(n), c);
  } catch (const std::out_of_range &) {
    puts("threw");
  }
  show("c", c.data(), c.size() * sizeof c[0]);
}

int main() {
  enum { N = 67 };
  // CHECK: optimized version ran
  run(N, N, N * N, N * N);
  // CHECK-COUNT-3: original ran; failed check: error block
  run(N, N, N * N - 1, N * N);
  run(N, N, N * N, N * N - 1);
  run(N, -1, N * N, N * N);
}
