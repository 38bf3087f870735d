// A store whose address wraps may change a loaded value, so nothing that depends on that value is
// computed early.
//
// RUN: %same %s %trace %force | FileCheck %s

#include "check.h"

static int table[512][512], ring[1024], seven = 7;
static struct holder {
  int *pointer;
} holders[64];

NOINLINE void divide(int head, int n, int *r, const int *d, int (*restrict a)[512]) {
  for (int i = 0; i < n; i++) {
    r[(head + i) & 1023] = i + 1;
    for (int j = 0; j < n; j++) a[j][i] += 1000 / *d;
  }
}

NOINLINE void follow(long first, int n, int **slots, struct holder *h, int (*restrict a)[512]) {
  for (int i = 0; i < n; i++) {
    slots[(int)(first + i)] = &seven;
    for (int j = 0; j < n; j++) a[j][i] += *h->pointer;
  }
}

int main(void) {
  // CHECK: ferrite: divide{{.*}}: original ran
  divide(opaque(1024), opaque(500), ring, (int *)opaque((long)ring), table);
  // CHECK: ferrite: divide{{.*}}: optimized version ran
  divide(opaque(1), opaque(500), ring, (int *)opaque((long)ring), table);
  // CHECK: ferrite: follow{{.*}}: original ran
  follow(opaque(1L << 32), opaque(60), &holders[0].pointer, holders, table);
  // CHECK: ferrite: follow{{.*}}: optimized version ran
  follow(opaque(1), opaque(60), &holders[0].pointer, holders, table);
  show("table", table, sizeof table);
}
