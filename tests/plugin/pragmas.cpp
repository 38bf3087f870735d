// `nounroll` holds on a loop that has no other property, also at a link with the plugin.
//
// RUN: %same %s -flto -fuse-ld=lld -Wl,--load-pass-plugin=%plugin \
// RUN:   | FileCheck %s --implicit-check-not="nest optimized"

#include "check.h"

static double a[300][300];

NOINLINE void scale(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} a loop has its own 'unroll' pragma
  for (int j = 0; j < n; j++)
#pragma nounroll
    for (auto &row : a) row[j] *= 2;
}

int main() {
  fill(a[0], 300 * 300);
  scale(opaque(300));
  show("a", a, sizeof a);
}
