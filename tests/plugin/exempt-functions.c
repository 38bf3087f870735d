// Functions marked optnone or minsize are skipped, even if forced. Their neighbours are not.
//
// RUN: %ferrite -O3 %force -Rpass=ferrite -Rpass-missed=ferrite -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:

__attribute__((optnone)) void unoptimized(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}

__attribute__((minsize)) void small(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}

void ordinary(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: loop nest optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}
