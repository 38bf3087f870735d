// The optimization record carries each pass's remarks with their arguments, with no -R flag, and
// opt-viewer shows them beside the source.
//
// REQUIRES: x86_64
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s source.c
// RUN: %ferrite -O3 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu --offload-host-only \
// RUN:   -fsave-optimization-record -foptimization-record-passes=ferrite -g -c source.c
// RUN: FileCheck %s < source.opt.yaml
// RUN: %llvm-share/opt-viewer/opt-viewer.py -j 1 --demangler llvm-cxxfilt source.opt.yaml
// RUN: grep column-entry-yellow html/source.c.html | FileCheck %s --check-prefix=PAGE

void unknown(void);

void nests(int n, double a[n][n], volatile double *sink) {
  // CHECK: --- !Analysis
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: ScopBegins
  // CHECK: Name: ScopEnds
  // CHECK: --- !Passed
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: Optimized
  // CHECK: Line: [[@LINE+5]],
  // CHECK: Args:
  // CHECK-NEXT: - String: 'loop nest optimized: '
  // CHECK-NEXT: - Change: loops interchanged
  // PAGE: loop nest optimized: loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;

  // CHECK: --- !Missed
  // CHECK-NEXT: Pass: ferrite-loops
  // CHECK-NEXT: Name: VolatileOrAtomic
  // CHECK: - Reason: it has a volatile or atomic access
  // CHECK: - Line: '[[@LINE+5]]'
  // CHECK-NEXT: DebugLoc:
  // CHECK: - Variable: sink
  // PAGE: atomic access (line <a href="{{.*}}#L[[@LINE+2]]">[[@LINE+2]]</a>)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) *sink = a[i][j];
}

int lookup(int i) {
  // CHECK: Pass: ferrite-constants
  // CHECK-NEXT: Name: Promoted
  // CHECK: - Variable: table
  // CHECK: - Bytes: '1024'
  // CHECK: - Reads: '1'
  // PAGE: became a constant global for 1 read
  int table[256] = {0};
  table[3] = 7, table[200] = 9;
  return table[i & 255];
}

void upload(int n, double *restrict a, double *restrict b) {
  // CHECK: Pass: ferrite-transfers
  // CHECK-NEXT: Name: Split
  // CHECK: - Transfer: upload
  // CHECK: - IssueStop:
  // CHECK: - Loops: '1'
  // CHECK: - WaitStop: 'a call of ''unknown''
  // PAGE: the wait sinks over 1 loop
#pragma omp target enter data map(to : a[0 : n])
  for (int i = 0; i < n; i++) b[i] *= 3;
  unknown();
}
