// The optimization record carries each remark's kind and name, with no -R flag.
//
// RUN: %ferrite -O3 -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   -foptimization-record-passes=ferrite -c %s -o %t.o
// RUN: FileCheck %s < %t.yaml

void unknown(void);

void nests(int n, double a[n][n]) {
  // CHECK: --- !Analysis
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: ScopBegins
  // CHECK: Name: ScopEnds
  // CHECK: --- !Passed
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: Optimized
  // CHECK: Line: [[@LINE+1]],
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;

  // CHECK: --- !Missed
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: Call
  // CHECK: Line: [[@LINE+1]],
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) unknown();
}
