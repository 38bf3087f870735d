// A pointer or an index that runs on through a whole nest is a function of the counters.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void by_pointer(int n, int m, int p, double *out, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * m + j];
      *out++ = sum;
    }
}

NOINLINE void by_index(int n, int m, int p, double *out, const double *a, const double *b) {
  int index = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * m + j];
      out[index++] = sum;
    }
}

// How far this pointer runs depends on the data.
NOINLINE void positives(int n, int m, int p, double *out, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * m + j];
      if (sum > 0) *out++ = sum;
    }
}

int main(void) {
  // CHECK: ferrite: {{.*}}by_pointer{{.*}}: optimized version ran
  COMPARE(by_pointer(67, 61, 71, C, A, B));
  // CHECK: ferrite: {{.*}}by_index{{.*}}: optimized version ran
  COMPARE(by_index(67, 61, 71, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(by_pointer(67, 61, 71, A, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(by_index(67, 61, 71, B, A, B));
  COMPARE(positives(67, 61, 71, C, A, B));
}
