// A vector of 32 truth values takes two registers without AVX2, and one with it.
//
// REQUIRES: x86_64
// RUN: %same %s -O2 -march=x86-64
// RUN: %same %s -O2 -march=x86-64 %disable=scops

#include "../loops/Inputs/arrays.h"

typedef _Bool Mask __attribute__((ext_vector_type(32)));
Mask chosen;

NOINLINE void mix(int n, double c[n][n], double a[n][n], double b[n][n]) {
  Mask mask = chosen;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) {
        double x = a[i][k], y = b[k][j];
        sum += mask[k & 31] ? x : y;
      }
      c[i][j] = sum;
    }
}

int main(void) {
  fill((unsigned char *)&chosen, sizeof chosen);
  COMPARE(mix(opaque(32), C, A, B));
}
