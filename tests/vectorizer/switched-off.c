// Ferrite's option, clang's flag and the pragma each keep a loop scalar.
//
// DEFINE: %{compile} = %ferrite -O3 %force %disable=scops -Rpass=ferrite -c %s -o %t.o
// RUN: %{compile} 2>&1 | FileCheck %s
// RUN: %{compile} %disable=vectorizer 2>&1 | count 0
// RUN: %{compile} -fno-vectorize 2>&1 | count 0
// RUN: %{compile} -DPRAGMA 2>&1 | count 0

void converge(int n, float *y) {
#ifdef PRAGMA
#pragma clang loop vectorize(disable)
#endif
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float v = y[i];
    while (v > 1) v = v * 0.5f - 1;
    y[i] = v;
  }
}
