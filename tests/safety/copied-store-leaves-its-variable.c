// Under -g, a write to a local variable is tied to that function's debug records. Its copy is not.
//
// RUN: %same %s %force %trace -g | FileCheck %s

#include "../support/check.h"
#include <string.h>

struct record {
  unsigned head[24], table[16];
};

NOINLINE void copy_often(int n) {
  struct record from = {{1, 2, 3}}, to = {0};
  show("from", &from, sizeof from);
  // CHECK: copy_often:{{[0-9]+}}: optimized version ran
  for (int i = 0; i < n; i++) {
    to = from;
    to.table[i & 15] = i;
    memset(&from.head[1], 0, 3);
  }
  show("to", &to, sizeof to);
}

int main(void) { copy_often(opaque(9)); }
