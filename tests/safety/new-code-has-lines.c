// A report about the new code names the statement's own line, also where a helper was inlined.
//
// RUN: %ferrite -O3 -g -fsanitize=address %force %s -o %t
// RUN: not %t 2>&1 | FileCheck %s

#include <stdlib.h>

static void put(double *to, double value) { *to = value; }

__attribute__((noinline)) void clear(int n, double a[n][n], double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] += 1;
      // CHECK: AddressSanitizer: heap-buffer-overflow
      // CHECK: #0 {{.*}} in clear.ferrite{{.*}}new-code-has-lines.c:[[@LINE+1]]
      put(&b[i][j], i + j);
    }
}

int main(int count, char **) {
  int n = 16 * count;
  clear(n, calloc(n * n, sizeof(double)), calloc(n * n - 1, sizeof(double)));
}
