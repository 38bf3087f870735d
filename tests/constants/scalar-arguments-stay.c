// A number that is passed by its address stays in its slot, as Fortran's literals do. A table moves.
//
// RUN: %same %s %disable=loops | FileCheck %s --implicit-check-not=remark

#include "check.h"

NOINLINE int sum(const int *terms, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += terms[i];
  return total;
}

NOINLINE int of_one(int count) {
  int only = 7;
  return sum(&only, count);
}

NOINLINE int of_many(int count) {
  // CHECK: remark: a slot of 48 bytes became a constant global
  int all[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  all[3] = 40;
  return sum(all, count);
}

int main(void) { printf("%d %d\n", of_one(opaque(1)), of_many(opaque(12))); }
