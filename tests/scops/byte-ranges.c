// memset, memcpy and memmove access ranges of bytes.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include <string.h>

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in clear
// CHECK: must-write a[i0]{{.*}}, bytes 64*i0 .. 64*i0 + 39
NOINLINE void clear(long n, char a[][64]) {
  for (long i = 0; i < n; i++) memset(a[i], i, 40);
}

// CHECK-LABEL: {{^}}SCoP in copy
// CHECK: must-write to[i0][0 .. p1 - 1]
// CHECK-NEXT: read from[i0 + 1][0 .. p1 - 1]
NOINLINE void copy(long n, long bytes, char to[][64], char from[][64]) {
  for (long i = 0; i < n; i++) memcpy(to[i], from[i + 1], bytes);
}

// CHECK-LABEL: {{^}}SCoP in shift
// CHECK: must-write a[i0][1 .. 50]
// CHECK-NEXT: read a[i0][0 .. 49]
NOINLINE void shift(long n, char a[][64]) {
  for (long i = 0; i < n; i++) memmove(a[i] + 1, a[i], 50);
}

int main(void) {
  // TRACE: ferrite: clear:{{[0-9]+}}: optimized version ran
  COMPARE(clear(100, A));
  // TRACE: ferrite: copy:{{[0-9]+}}: optimized version ran
  COMPARE(copy(100, 33, A, B));
  // TRACE: ferrite: copy:{{[0-9]+}}: optimized version ran
  COMPARE(copy(100, 0, A, B));
  // TRACE: ferrite: copy:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(copy(100, 33, A, A));
  // TRACE: ferrite: shift:{{[0-9]+}}: optimized version ran
  COMPARE(shift(100, A));
}
