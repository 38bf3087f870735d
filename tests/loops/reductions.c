// A sum down the columns is turned along the rows only if its terms may be reordered.
//
// RUN: %same %s %trace | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: %same %s %force
// RUN: %same %s -fassociative-math -fno-signed-zeros | FileCheck %s --check-prefix=REASSOC

#define ELEMENT int
#include "Inputs/arrays.h"

NOINLINE int integers(int n, int a[n][n]) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sum += a[i][j];
  return sum;
}

// The terms are small integers, so every order gives the same bits.
NOINLINE double floats(int n, int a[n][n]) {
  double sum = 0;
  // STRICT: :[[@LINE+2]]:{{.*}} not optimized
  // REASSOC: :[[@LINE+1]]:{{.*}} optimized: loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sum += a[i][j];
  return sum;
}

// Two operators do not commute.
NOINLINE unsigned mixed(int n, int a[n][n]) {
  unsigned hash = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) hash = (hash ^ a[i][j]) * 31;
  return hash;
}

// Each partial sum is used.
NOINLINE void prefixes(int n, int a[n][n]) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = sum += a[i][j];
}

int main(void) {
  // CHECK: ferrite: integers:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d %a %u\n", integers(199, A), floats(199, A), mixed(199, A)));
  COMPARE(prefixes(199, A));

  // Only the new order overflows on its way.
  int(*a)[199] = A;
  for (int i = 0; i < 199 * 199; i++) arrays[i] = i / 199 % 2 ? -(1 << 30) : 1 << 30;
  for (int j = 0; j < 199; j++) a[198][j] = 0;
  printf("%d\n", integers(199, a));
}
