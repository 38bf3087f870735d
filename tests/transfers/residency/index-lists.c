// A host access through a list brings down only the bytes between its least and its greatest index.
//
// RUN: %same %s %offload -DN=100000 | FileCheck %s

#include "Inputs/ports.h"

#define STEPS(name, type, ...)                                                                     \
  NOINLINE void name(double *a, double *b, long n, type list, int count) {                         \
    for (int step = 0; step < 10; step++) {                                                        \
      EACH(map(tofrom: a[0:n], b[0:n])) a[i] += ++b[i];                                            \
      double sum = 0;                                                                              \
      __VA_ARGS__;                                                                                 \
      printf("%a\n", sum);                                                                         \
    }                                                                                              \
  }

STEPS(listed, int *, for (int k = 0; k < count; k++) sum += a[list[k]])
STEPS(stops, int *, for (int k = 0; k < count && list[k] != 19; k++) sum += a[list[k]])
STEPS(tabled, int **, for (int r = 0; r < count / 5; r++) for (int k = 0; k < count; k++) sum += a[list[r][k]])
STEPS(rewrites, int *, for (int k = 0; k + 1 < count; k++) sum += a[list[k]], list[(k * k + 1) % count] += 5000)

NOINLINE void empty(double *a, double *b, long n, long halo) {
  for (int step = 0; step < 10; step++) EACH(map(tofrom: a[0:n]) map(to: b[0:halo])) a[i] += i < halo ? b[i] : 1;
}

// The look at the next launch leaves the running one its arrays.
NOINLINE void ahead(double *a, double *b, long n, long none) {
  for (long step = 0; step < 2; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(to: a[0:none], b[0:2 * n]) device(1)) b[step * n + i] += i < none ? a[i] : 0;
  }
}

__attribute__((optnone)) int *list_from(int first) {
  int *list = allocate_fenced(10 * sizeof *list, FENCE_AFTER);
  for (int k = 0; k < 10; k++) list[k] = first + k;
  return list;
}

__attribute__((optnone)) int main(void) {
  // CHECK: listed: 200000 up, 200090 down
  COUNT("listed", listed(A, B, N, list_from(10), 10));
  // A list may lead anywhere in the allocation.
  // CHECK: next array: 200000 up, 200090 down
  COUNT("next array", listed(A, A + N, N, list_from(N), 10));
  // The list ends before its bound.
  // CHECK: stops: 200000 up, 2000000 down
  COUNT("stops", stops(A, B, N, list_from(10), 100));
  // CHECK: tabled: 200000 up, 200180 down
  COUNT("tabled", tabled(A, B, N, (int *[]){list_from(10), list_from(500)}, 10));
  // CHECK: rewrites: 2000000 up, 2000000 down
  COUNT("rewrites", rewrites(A, B, N, list_from(10), 10));
  // CHECK: empty: 100000 up, 100000 down
  COUNT("empty", empty(A, B, N, 0));
  // CHECK: ahead: 600000 up, 200000 down
  COUNT("ahead", ahead(A, B, N, 0));
}
