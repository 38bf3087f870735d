// A line of another file comes with that file's name.
//
// RUN: %ferrite -O3 -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/noise.h"

void inlined(int n, double (*a)[1000]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} calls 'draw'{{.*}} (line 3 of noise.h)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = noise();
}

void direct(int n, double (*a)[1000]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} calls 'draw'{{.*}} (line [[@LINE+2]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = draw();
}
