// A remark gives the lanes. A refusal gives the variable and the two lines of the dependence.
//
// RUN: %ferrite -O3 -g %force %disable=scops -Rpass=ferrite -Rpass-missed=ferrite \
// RUN:   -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s

void independent(int n, int m, float *y) {
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop vectorized: {{4|8|16|32|64}} lanes, 1 inner loop [
  for (int i = 0; i < n; i++) {
    float v = y[i];
    for (int k = 0; k < m; k++) v = v * v - 1;
    y[i] = v;
  }
}

float level[1000];

void dependent(int n) {
  // CHECK: remarks.c:[[@LINE+3]]:3: remark: loop not vectorized: one iteration writes 'level'
  // CHECK-SAME: line [[@LINE+5]]{{.*}}, and another may use that value
  // CHECK-SAME: line [[@LINE+2]]
  for (int i = 2; i < n; i++) {
    float v = level[i - 2];
    while (v > 1) v = v * 0.5f - 1;
    level[i] = v;
  }
}

struct row {
  int length;
  float *cells;
};

void through_pointer(int n, struct row *rows) {
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop not vectorized: one iteration writes 'cells'
  for (int i = 0; i < n; i++) {
    float *cells = rows[i].cells;
    for (int k = 0; cells[k] > 0; k++) cells[k] = -cells[k];
  }
}
