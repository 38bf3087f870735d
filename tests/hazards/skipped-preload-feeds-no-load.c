// A preload reads zero where the first iteration would not make it. That of `starts` is taken to equal an
// earlier load, and nothing may be loaded through it before that is checked.
//
// RUN: %same %s -O2 %force %disable=scops | FileCheck %s

#include "check.h"
#include <string.h>

struct world {
  unsigned n, m;
  int *levels, *starts;
  unsigned char *bytes;
};

NOINLINE int reloads(struct world *w) {
  int sum = 0;
  for (int i = 0; i < w->n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
    for (int k = w->starts[i]; k < w->starts[i + 1]; k++) {
      sum += (short)sum * (short)sum + k;
      if (w->levels[i] > 5) goto next;
      for (int step = 0; step < 3; step++) {
        if (w->levels[i] >= step) continue;
        unsigned char row[w->m];
        memset(row, 0, w->m);
        sum ^= row[w->bytes[i] % w->m] + step;
      }
    next:;
    }
  return sum;
}

__attribute__((optnone)) int main(void) {
  int levels[] = {9, 2}, starts[] = {0, 70, 140};
  unsigned char bytes[] = {4, 5};
  printf("%d\n", reloads(&(struct world){2, 3, levels, starts, bytes}));
}
