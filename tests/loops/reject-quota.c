// A nest whose dependences take too much work is given up, with its inner loops. The next one
// has a quota of its own.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark

#define STEP(d) x[i + d][j][k] += x[j][j + d][i] * x[k][i][k + d];
#define FIVE(d) STEP(d) STEP(d + 1) STEP(d + 2) STEP(d + 3) STEP(d + 4)
#define TWENTY(d) FIVE(d) FIVE(d + 5) FIVE(d + 10) FIVE(d + 15)

void tangle(long n, double x[n][n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: loop nest not optimized: it needs more than the work quota
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) { TWENTY(0) TWENTY(20) TWENTY(40) }
}

void simple(long n, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: loop nest optimized: loops interchanged{{;| \[}}
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) a[i][j] *= 2;
}
