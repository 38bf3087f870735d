// The rows of a kernel that are shorter than a vector run in shorter vectors, which overlap. One that
// fills none of those runs element by element.
//
// REQUIRES: x86_64
// RUN: env FERRITE_LOG=ferrite::loops::verdict=debug %ferrite -O3 -march=x86-64-v3 -I %S/../support \
// RUN:   -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=CODE
// RUN: %same %s %trace | FileCheck %s
// CODE: in 2x4 registers

#include "check.h"

NOINLINE void table(int n, int best[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: {{.*}}register kernel
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      best[i][j] = j > i + 1 ? best[i + 1][j - 1] + 1 : 0;
      for (int k = i; k < j; k++) {
        int both = best[i][k] + best[k + 1][j];
        best[i][j] = best[i][j] > both ? best[i][j] : both;
      }
    }
}

__attribute__((optnone)) int main(void) {
  // CHECK-COUNT-17: optimized version ran
  for (int n = 256; n < 273; n++) {
    int *best = allocate_fenced(n * n * sizeof *best, FENCE_AFTER);
    for (int i = 0; i < n * n; i++) best[i] = (long)i * i % 1009 - 500;
    table(n, (void *)best);
    show("best", best, n * n * sizeof *best);
  }
}
