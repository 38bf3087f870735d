// New code computes in 64 bits. A nest is refused if its indices might not fit.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void sparse(long n, long m, double a[n][m], double b[n][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: the new loop bounds could overflow
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      if (i * (1L << 30) >= j) a[i][j] += b[i][j];
}
