// A download is dropped only for memory that ends before the host reads it.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define THROUGH(temporary)                                                                         \
  EACH(map(to: a[0:n]) map(from: temporary[0:n])) temporary[i] = a[i] * 2;                         \
  EACH(map(to: temporary[0:n]) map(from: a[0:n])) a[i] = temporary[n - 1 - i]

NOINLINE void freed(double *a, long n, bool looks) {
  double *t = (double *)malloc(n * sizeof *t);
  THROUGH(t);
  if (looks) printf("%a\n", t[3]);
  free(t);
}

NOINLINE void deleted(double *a, long n) {
  double *t = new double[n];
  THROUGH(t);
  delete[] t;
}

NOINLINE void on_stack(double *a, long n) {
  double t[N];
  THROUGH(t);
}

NOINLINE void leaked(double *a, long n) {
  double *t = (double *)malloc(n * sizeof *t);
  THROUGH(t);
}

double *kept;

NOINLINE void published(double *a, long n) {
  double *t = kept = (double *)malloc(n * sizeof *t);
  THROUGH(t);
}

// Without the allocation's size, what lies behind its start may be another one.
NOINLINE void freed_for_caller(double *a, double *t, long n) {
  THROUGH(t);
  free(t);
}

int main() {
  // CHECK: freed: 1000 up, 1000 down
  COUNT("freed", freed(A, N, opaque(false)));
  // CHECK: looked at: 1000 up, 1001 down
  COUNT("looked at", freed(A, N, opaque(true)));
  // CHECK: deleted: 1000 up, 1000 down
  COUNT("deleted", deleted(A, N));
  // CHECK: on the stack: 1000 up, 1000 down
  COUNT("on the stack", on_stack(A, N));
  // CHECK: leaked: 1000 up, 1000 down
  COUNT("leaked", leaked(A, N));
  // CHECK: published: 1000 up, 2000 down
  COUNT("published", published(A, N), show("kept", kept, N * sizeof *kept));
  // CHECK: for the caller: 1000 up, 1000 down
  COUNT("for the caller", freed_for_caller(A, (double *)malloc(N * sizeof *A), N));
}
