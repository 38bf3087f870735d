// Analysis remarks mark each SCoP once. Adjacent nests share one, and a call ends it.
//
// RUN: %ferrite -O3 -Rpass-analysis=ferrite -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='remark: SCoP'

void unknown(void);

void nests(int n, double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: SCoP begins here
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) b[i][j] += a[i][j];
    // CHECK: :[[@LINE+1]]:3: remark: SCoP ends here
  }
  unknown();
  // CHECK: :[[@LINE+1]]:3: remark: SCoP begins here
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i][j] *= 2;
    // CHECK: :[[@LINE+1]]:3: remark: SCoP ends here
  }
}
