// Each temporary here is read after all, in a way that is easy to miss. So none is contracted.
//
// RUN: %same %s %trace | FileCheck %s --implicit-check-not=contracted

#include "check.h"

#define GRID for (int i = 1; i < n; i++) for (int j = 0; j < m; j++)

static double in[500][512], out[500][512];

// The new version runs where the mask changes nothing, and the original then reads what that left.
NOINLINE void masked(int n, int m, int from) {
  static double t[1024][512];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  GRID t[i + from][j] = in[i][j] + 1;
  GRID out[i][j] = t[(i + from) & 511][j] * 2;
}

NOINLINE void masked_in_loop(int n, int m) {
  double(*t)[512] = calloc(1024, sizeof *t);
  for (long from = 0; from <= 512; from += opaque(512)) {
    // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
    GRID t[i + from][j] = in[i][j] + from;
    GRID out[i][j] = t[(i + from) & 511][j] * 2;
  }
  free(t);
}

NOINLINE void behind_offset(int n, int m, intptr_t *offset) {
  double(*t)[512] = malloc(sizeof in);
  *offset = (intptr_t)t - (intptr_t)offset;
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  GRID t[i][j] = in[i][j] + 1;
  GRID out[i][j] = t[i][j] * 2;
}

int main(void) {
  // CHECK: ferrite: masked:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: masked:{{[0-9]+}}: original ran
  // CHECK: ferrite: behind_offset:{{[0-9]+}}: optimized version ran
  fill(in[0], 500 * 512);
  int n = opaque(500), m = opaque(512);
  masked(n, m, opaque(0));
  masked(n, m, opaque(512));
  show("masked", out, sizeof out);
  masked_in_loop(n, m);
  show("in a loop", out, sizeof out);
  intptr_t offset;
  behind_offset(n, m, &offset);
  printf("%a\n", ((double *)((intptr_t)&offset + offset))[512 + 5]);
}
