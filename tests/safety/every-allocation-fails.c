// Whichever allocation fails, the results are the same, and nothing is leaked.
//
// RUN: %same %s %force %trace -Wl,--wrap=malloc,--wrap=free | FileCheck %s
//
// CHECK-DAG: product:{{[0-9]+}}: original ran; failed check: allocation
// CHECK-DAG: factorize:{{[0-9]+}}: original ran; failed check: allocation
// CHECK-DAG: transpose:{{[0-9]+}}: original ran; failed check: rows
// CHECK-DAG: transform:{{[0-9]+}}: original ran; failed check: allocation

#include "Inputs/families.c"

static volatile int countdown, live;
void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t bytes) { return --countdown ? live++, __real_malloc(bytes) : NULL; }

void __wrap_free(void *block) {
  live -= block != NULL;
  __real_free(block);
}

int main(void) {
  // The first two allocations are the program's own.
  for (int failing = 3; failing < 12; failing++) {
    countdown = failing;
    printf("%016llx", (unsigned long long)run_all(101, 1));
    printf(" %d\n", live);
  }
}
