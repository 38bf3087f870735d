// Packing takes one block of under 8 MiB from the heap, however long a loop is, and gives it back.
//
// RUN: %same %s %trace -Wl,--wrap=malloc,--wrap=free | FileCheck %s

#define CAPACITY (40 * 5000)
#include "Inputs/arrays.h"

static void *volatile last;
void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t bytes) {
  fprintf(stderr, "allocated %s 8 MiB\n", bytes < 8 << 20 ? "under" : "over");
  return last = __real_malloc(bytes);
}

void __wrap_free(void *block) {
  fprintf(stderr, "freed %s block\n", block == last ? "that" : "another");
  __real_free(block);
}

NOINLINE void product(int n, int m, int d, double c[n][m], double a[n][d], double b[d][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}2 packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < d; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: allocated under 8 MiB
  // CHECK: freed that block
  COMPARE(product(5000, 40, 40, C, A, B));
  // CHECK: allocated under 8 MiB
  // CHECK: freed that block
  COMPARE(product(40, 5000, 40, C, A, B));
  // CHECK: allocated under 8 MiB
  // CHECK: freed that block
  COMPARE(product(40, 40, 5000, C, A, B));
  // CHECK-NOT: allocated
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: size
  // CHECK-NOT: allocated
  COMPARE(product(4, 4, 4, C, A, B));
}
