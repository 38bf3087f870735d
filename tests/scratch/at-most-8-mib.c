// However long a loop is, the buffers fit into the static block.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/interrupt.h"

NOINLINE void oblong(int n, int m, int d, double c[n][m], double a[n][d], double b[d][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}2 packed operands
  EACH(i, n) EACH(j, m) EACH(k, d) c[i][j] += a[i][k] * b[k][j];
}

static double a[300 * 5000], b[300 * 5000], c[300 * 5000];

__attribute__((optnone)) int main(void) {
  fill(a, 300 * 5000), fill(b, 300 * 5000);
  long before = (address_space(), address_space());
  // CHECK-COUNT-3: ferrite: oblong:{{[0-9]+}}: optimized version ran
  oblong(5000, 40, 300, (void *)c, (void *)a, (void *)b);
  oblong(40, 5000, 300, (void *)c, (void *)a, (void *)b);
  oblong(40, 40, 5000, (void *)c, (void *)a, (void *)b);
  printf("%ld KiB more\n", address_space() - before);
  show("c", c, sizeof c);
}
