// A fact reaches a parameter through a value that the nest does not use, and a narrow cast of a wide
// counter stays affine.
//
// RUN: %scops | FileCheck %s

// CHECK-LABEL: SCoP in chained
// CHECK: known: {{.*}} p0 <= 99 }
void chained(int n, int m, double *y) {
  __builtin_assume(n <= m);
  __builtin_assume(m < 100);
  for (int i = 0; i < n; i++) y[i] = 0;
}

// CHECK-LABEL: SCoP in narrow
// CHECK: assumed that an integer does not wrap
// CHECK: must-write y[i0 + 128]
void narrow(long n, double *y) {
  for (long i = 0; i < n; i++) y[(signed char)i + 128] = i;
}
