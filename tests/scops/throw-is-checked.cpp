// A throw is assumed not to happen. If it does, the original runs up to it.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include <stdexcept>

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in bounded
// CHECK: assumed that an error block does not run, which fails for {{.*}} p0 >= -48 + p1
extern "C" NOINLINE void bounded(long n, long limit, double a[][50]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 50; j++) {
      if (i + j >= limit) throw std::out_of_range("too far");
      a[i][j] += 1;
    }
}

static const auto rows = static_cast<double (*)[50]>(A);

int main(void) {
  // TRACE: ferrite: bounded:{{[0-9]+}}: optimized version ran
  COMPARE(bounded(50, 99, rows));
  // TRACE: ferrite: bounded:{{[0-9]+}}: original ran; failed check: error block
  COMPARE(try { bounded(50, 70, rows); } catch (std::out_of_range &error) { puts(error.what()); });
}
