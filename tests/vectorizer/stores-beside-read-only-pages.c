// A conditional store may be a whole vector where all lanes have read their elements. It still writes
// nothing to a page in which the source does not write.
//
// RUN: %same %s %force %trace %disable=scops -DELEMENT=float | FileCheck %s
// RUN: %same %s %force %trace %disable=scops -DELEMENT=int8_t | FileCheck %s

#include "check.h"

NOINLINE void clip(long n, ELEMENT *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (long i = 0; i < n; i++)
    if (a[i] < 0) a[i] = 0;
}

int main(void) {
  long page = sysconf(_SC_PAGESIZE), count = page / sizeof(ELEMENT);
  ELEMENT *a = allocate_fenced(3 * page, FENCE_AFTER);
  for (long i = 0; i < 3 * count; i += opaque(1)) a[i] = 1;
  mprotect(a, page, PROT_READ), mprotect(a + 2 * count, page, PROT_READ);
  // CHECK: ferrite: clip:{{[0-9]+}}: optimized version ran
  for (long start = 0; start < opaque(70); start++) {
    fill(a + count, count);
    a[count] = a[2 * count - 1] = -1;
    clip(3 * count - start - 64 + start / 2, a + start);
    show("a", a, 3 * page);
  }
}
