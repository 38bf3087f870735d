// Without memory for its buffers a nest runs its original. Neither malloc nor free changes errno.
//
// RUN: %same %s %trace -Wl,--wrap=malloc,--wrap=free | FileCheck %s

#include <errno.h>

#include "Inputs/arrays.h"

static volatile int out_of_memory;
void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t bytes) {
  void *block = out_of_memory ? NULL : __real_malloc(bytes);
  errno = ENOMEM;
  return block;
}

void __wrap_free(void *block) {
  __real_free(block);
  errno = EINVAL;
}

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

static void run(void) {
  volatile int *error = &errno;
  *error = EDOM;
  product(67, C, A, B);
  printf("errno %d\n", *error);
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(run());
  out_of_memory = 1;
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: allocation
  COMPARE(run());
}
