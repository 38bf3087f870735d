// Every trip count up to 70 gives the same, on arrays flush against unmapped pages.
//
// RUN: %same %s %force %trace %disable=scops -DELEMENT=double | FileCheck %s
// RUN: %same %s %force %trace %disable=scops -DELEMENT=uint8_t | FileCheck %s

#include "check.h"

NOINLINE ELEMENT filter(int n, int steps, ELEMENT *y, ELEMENT (*triples)[3], const ELEMENT *x) {
  ELEMENT sum = 0;
  // CHECK: :[[#FILTER:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    ELEMENT v = x[i];
    for (int k = 0; k < steps && v < 100; k++) v += v + triples[i][2];
    y[i] = triples[i][0] = v;
    sum += v;
  }
  return sum;
}

static ELEMENT *array(int count, enum fence side) {
  ELEMENT *data = allocate_fenced(count * sizeof *data, side);
  fill(data, count);
  return data;
}

int main(void) {
  // CHECK: n = 1{{$}}
  // CHECK-NEXT: ferrite: filter:[[#FILTER]]: original ran; failed check: size
  // CHECK: n = 64
  // CHECK-NOT: original ran
  // CHECK-COUNT-14: ferrite: filter:[[#FILTER]]: optimized version ran
  for (int n = 0; n <= 70; n++) {
    fprintf(stderr, "n = %d\n", n);
    for (enum fence side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
      ELEMENT *y = array(n, side), *triples = array(3 * n, side);
      printf("%a\n", (double)filter(n, opaque(9), y, (void *)triples, array(n, side)));
      show("y", y, n * sizeof *y), show("triples", triples, 3 * n * sizeof *y);
    }
  }
}
