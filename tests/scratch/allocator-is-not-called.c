// No kind of new code calls the program's allocator.
//
// RUN: %same %s %force %trace -Wl,--wrap=malloc | FileCheck %s
//
// CHECK: product:{{[0-9]+}}: optimized version ran
// CHECK: factorize:{{[0-9]+}}: optimized version ran
// CHECK: transpose:{{[0-9]+}}: optimized version ran
// CHECK: transform:{{[0-9]+}}: optimized version ran

#include "../safety/Inputs/families.c"

static volatile int calls;
void *__real_malloc(size_t);
void *__wrap_malloc(size_t bytes) { return calls++, __real_malloc(bytes); }

int main(void) {
  printf("%016llx", (unsigned long long)run_all(101, 1));
  printf(" after %d calls\n", calls);
}
