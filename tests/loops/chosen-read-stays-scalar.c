// LLVM does not vectorize a loop in which a choice on data guards the read of one fixed element. So no
// schedule counts on that, and the vectorizer, which skips what no lane needs, gets the nest.
//
// REQUIRES: x86_64
// RUN: %same %s %trace | FileCheck %s --implicit-check-not="nest optimized"

#include "Inputs/arrays.h"
#include <math.h>

NOINLINE void best_offer(int n, int m, double *gain, double *choice, const double *value,
                         const double *place) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
  for (int b = 0; b < n; b++) {
    double best = -1;
    int where = -1;
    for (int o = 0; o < m; o++)
      if (value[o] > best) {
        double d = place[o] - place[m + b], net = value[o] / sqrt(1 + d * d) / (1 + fabs(d));
        if (net > best) best = net, where = o;
      }
    choice[b] = where;
    gain[b] = best;
  }
}

int main(void) {
  // CHECK: ferrite: best_offer:{{[0-9]+}}: optimized version ran
  COMPARE(best_offer(1001, 203, A, B, C, D));
}
