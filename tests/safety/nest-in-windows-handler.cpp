// A call in a handler of Windows' exceptions needs its pad's token, so no guard is put there.
//
// REQUIRES: x86_64
// RUN: %ferrite --target=x86_64-pc-windows-msvc -O3 -Rpass=ferrite -Rpass-missed=ferrite -c %s \
// RUN:   -o %t.o 2>&1 | FileCheck %s

void attempt();

void recover(int n, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] *= 2;
  try {
    attempt();
  } catch (int) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{.*}}catchpad
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) a[i * n + j] /= 2;
  }
}
