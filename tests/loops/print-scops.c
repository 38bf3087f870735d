// The printer shows each SCoP's arrays, domains, schedules and accesses, or why there is none.
//
// RUN: clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | %opt -passes='function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,print<ferrite-scops>)' \
// RUN:     -disable-output | FileCheck %s

// CHECK-LABEL: SCoP in triangle
// CHECK: parameter p0: i64 n
// CHECK: assumed disjoint: {{y, a|a, y}}
// CHECK: array a: strides [8*p0][8]
// CHECK: statement S0
// CHECK-NEXT: domain [p0] -> { [i0] : 0 <= i0 < p0 }
// CHECK-NEXT: schedule [0, i0, 0]
// CHECK-NEXT: must-write y[i0]
// CHECK: statement S1
// CHECK-NEXT: domain [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 <= i0 }
// CHECK-NEXT: schedule [0, i0, 1, i1, 0]
// CHECK-DAG: read a[i1][i0]
// CHECK-DAG: read y[i0]
// CHECK: must-write y[i0]
void triangle(long n, double *y, const double *a) {
  for (long i = 0; i < n; i++) {
    y[i] = 0;
    for (long j = 0; j <= i; j++) y[i] += a[j * n + i];
  }
}

// CHECK-LABEL: SCoP in guarded
// CHECK: domain [p0] -> { [i0] : 3 <= i0 < p0 }
// CHECK: may-write y[i0]
void guarded(long n, double *y) {
  for (long i = 0; i < n; i++) {
    if (i < 3) continue;
    if (y[i] < 0) y[i] = 0;
  }
}

// CHECK: No SCoP in noisy: it calls 'report', whose effects are not modelled
void report(long);
void noisy(long n) {
  for (long i = 0; i < n; i++) report(i);
}
