// Where the nest may write a loaded bound, a check decides.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace %disable=vectorizer | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in clear
// CHECK: invariant load *n
// CHECK: assumed not overwritten through y
NOINLINE void clear(const long *n, long *y) {
  for (long i = 0; i < *n; i++) y[i] = 3;
}

// The store to *cursor redirects the later loads, and at first it is null.
// CHECK-LABEL: {{^}}SCoP in redirect
// CHECK: invariant load *cursor
// CHECK: assumed not overwritten through table
// CHECK: invariant load **cursor
NOINLINE void redirect(long n, long **table, long **cursor, long *fresh, long *restrict y) {
  for (long i = 0; i < n; i++) {
    table[i] = fresh;
    y[i] = **cursor;
  }
}

// CHECK-LABEL: No SCoP in shrinks: a loop's end is not
NOINLINE void shrinks(long *y) {
  for (long i = 0; i < y[0]; i++) y[0] -= 1, y[i + 1] = i;
}

int main(void) {
  long y[100] = {[10] = 100}, n = 5;
  // TRACE: ferrite: clear:{{[0-9]+}}: optimized version ran
  COMPARE(clear(&n, y));
  // TRACE: ferrite: clear:{{[0-9]+}}: original ran; failed check: invariant load
  COMPARE(clear(&y[10], y));
  show("y", y, sizeof y);
  long *table[10] = {0}, *other = &n;
  // TRACE: ferrite: redirect:{{[0-9]+}}: optimized version ran
  COMPARE(redirect(10, table, &other, &n, A));
  table[0] = (long *)opaque(0);
  // TRACE: ferrite: redirect:{{[0-9]+}}: original ran; failed check: invariant load
  COMPARE(redirect(10, table, &table[0], &n, A));
  y[0] = 60;
  // TRACE-NOT: ferrite: shrinks
  COMPARE(shrinks(y));
  show("y", y, sizeof y);
}
