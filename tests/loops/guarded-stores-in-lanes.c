// A minimum and its place stay in registers, and only the lanes that changed are stored.
//
// RUN: %same %s %trace %force %disable=vectorizer | FileCheck %s
// RUN: %same %s
// RUN: env FERRITE_LOG=debug %ferrite -O3 %force -I %S/../support -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN
// PLAN: with the elements of {{.*}} in registers

#define ELEMENT float
#include "Inputs/arrays.h"
#include <sys/mman.h>

NOINLINE void nearest(int n, float *least, int *place, float cost[n][n], float *bias) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: {{.*}}8 iterations at a time
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      float candidate = cost[i][k] + bias[k];
      if (candidate < least[i]) least[i] = candidate, place[i] = k;
    }
}

int main(void) {
  // CHECK: ferrite: nearest:{{[0-9]+}}: optimized version ran
  for (int n = 199; n >= 0; n -= n > 19 ? 90 : 1) COMPARE(nearest(n, A, B, C, D));

  // No candidate wins, so the original writes nothing.
  float *least = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 199; i++) least[i] = -1e9f;
  mprotect(least, 4096, PROT_READ);
  COMPARE(nearest(199, least, (int *)least + 512, C, D));
}
