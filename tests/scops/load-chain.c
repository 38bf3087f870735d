// A nest of 1,000 x 1,000 that reaches its array through a chain of three loads is one SCoP of
// depth 2, with three invariant loads.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#define CAPACITY (1000 * 1000 / 4)
#include "../loops/Inputs/arrays.h"

struct grid { long tag; double (*cells)[1000]; };
struct level { long tag; struct grid *grid; };
struct world { long tag; struct level *level; };

// CHECK-LABEL: {{^}}SCoP in chain
// CHECK-COUNT-3: invariant load {{.*}}: ptr, class of 1
// CHECK-NOT: invariant load
// CHECK: statement S0
// CHECK-NEXT: domain { [i0, i1] : 0 <= i0 <= 999 and 0 <= i1 <= 999 }
// CHECK-NOT: SCoP in chain
NOINLINE void chain(struct world *world) {
  for (long i = 0; i < 1000; i++)
    for (long j = 0; j < 1000; j++) world->level->grid->cells[i][j] += i - j;
}

int main(void) {
  struct grid grid = {0, A};
  struct level level = {0, &grid};
  struct world world = {0, &level};
  // TRACE: ferrite: chain:{{[0-9]+}}: optimized version ran
  COMPARE(chain(&world));
}
