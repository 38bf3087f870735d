// An array that is written must have one size of element.
//
// RUN: %ferrite -O3 -fno-discard-value-names -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void mix(int n, int cells[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: 'cells' is written, and accessed with mixed sizes or alignments
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) cells[i][j] += ((char *)cells)[i];
}
