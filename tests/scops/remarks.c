// A remark reports each assumption, and the reason why a SCoP is dismissed.
// -ferrite-stats counts them.
//
// RUN: %ferrite -O2 -g %disable=dispatch -Rpass-analysis=ferrite -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: %ferrite -O2 %disable=dispatch -mllvm -ferrite-stats -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STATS
// RUN: %ferrite -O2 -c %s -o %t.o 2>&1 | count 0

// STATS: 3 SCoPs
// STATS-NEXT: 6 loops in SCoPs
// STATS-NEXT: 3 statements
// STATS-NEXT: 7 accesses
// STATS-NEXT: 1 invariant loads
// STATS-NEXT: {{[1-9][0-9]*}} assumptions
// STATS-NEXT: 1 nests optimized
// STATS-NEXT: {{[1-9][0-9]*}} isl operations
// STATS-NEXT: {{[1-9][0-9]*}} instructions emitted
// STATS-NEXT: 2 rejections
// STATS-NEXT: 1 AlreadyGood
// STATS-NEXT: 1 Infeasible

// CHECK: SCoP begins here
// CHECK-DAG: :[[@LINE+8]]:{{.*}} assumed that an error block does not run{{.*}} *n > limit
// CHECK-DAG: assumed {{.*}}subscripts of c
// CHECK-DAG: assumed {{.*}}{{c and a|a and c}}
// CHECK-DAG: assumed {{.*}}*n{{.*}} c
// CHECK: SCoP ends here [
void columns(const long *n, long m, long limit, long *c, const long *a) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < *n; i++) {
      if (i >= limit) __builtin_abort();
      c[i * m + j] += a[i * m + j];
    }
}

// CHECK: SCoP ends here but was dismissed: it is already good
void rows(long n, double a[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) a[i][j] += 1;
}

// CHECK: SCoP ends here but was dismissed: the run-time checks {{.*}} could never pass
void doomed(long n, double a[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      a[i][j] += 1;
      if (i + j == 2 * n - 2) __builtin_abort();
    }
}
