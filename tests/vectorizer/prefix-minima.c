// A recurrence such as x = min(t, x + c) takes a prefix scan. Where the
// scan's own sums would wrap, the group runs lane by lane.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// RUN: %if x86_64 %{ %ferrite -O3 -march=x86-64-v3 %force %disable=scops -I %S/../support -S \
// RUN:   -emit-llvm %s -o - | FileCheck %s --check-prefix=IR %}

#define ELEMENT int
#include "../loops/Inputs/arrays.h"
#include <limits.h>

// IR-LABEL: define {{.*}} @cheapest.ferrite.lanes
// IR-COUNT-4: call {{.*}} @llvm.smin.v
NOINLINE void cheapest(int n, int *restrict y, const int *t, int x, int cost) {
  for (int i = 0; i < n; i++) {
    if (x + cost < t[i]) x += cost;
    else x = t[i];
    y[i] = x;
  }
}

NOINLINE void best_score(int n, int *restrict y, const int *t, int gap) {
  for (int i = 1; i < n; i++) y[i] = y[i - 1] - gap > t[i] ? y[i - 1] - gap : t[i];
}

int main(void) {
  static int large[203];
  for (int i = 0; i < 203; i += opaque(1)) large[i] = INT_MAX - 9 - abs(next_number()) % 50;
  // CHECK: ferrite: cheapest:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: best_score:{{[0-9]+}}: optimized version ran
  for (int n = 190; n < opaque(203); n++) {
    COMPARE(cheapest(n, A, B, next_number(), n - 193));
    COMPARE(best_score(n, A, B, 9 * (n - 192)));
    COMPARE(cheapest(n, A, large, INT_MAX - 20, opaque(7)));
  }
}
