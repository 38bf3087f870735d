// Arrays stay across the program's own directives, and in its regions inside a loop.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define LOOP(name) NOINLINE void name(double *a, double *b, long n) { for (int step = 0; step < 10; step++)

LOOP(region) {
  PRAGMA(omp target data map(tofrom: a[0:n]) map(to: b[0:n])) {
    EACH() a[i] += b[i];
    EACH(map(tofrom: a[0:n])) a[i] /= 2;
  }
}}

// The host sees the values from before the region.
LOOP(reads_inside) {
  PRAGMA(omp target data map(tofrom: a[0:n])) {
    EACH() a[i] += 1;
    b[step] = a[step];
  }
}}

// What the kernel writes never comes down.
LOOP(discards) {
  EACH(map(tofrom: a[0:n])) a[i] += 1;
  PRAGMA(omp target data map(to: a[0:n]) map(from: b[0:n])) EACH() b[i] = a[i] *= 3;
}}

LOOP(unstructured) {
  PRAGMA(omp target enter data map(to: a[0:n]))
  EACH() a[i] += 1;
  PRAGMA(omp target exit data map(from: a[0:n]))
}}

LOOP(updates) {
  PRAGMA(omp target data map(to: a[0:n]) map(tofrom: b[0:n])) {
    a[step] = step;
    PRAGMA(omp target update to(a[step:1]))
    EACH() b[i] += a[i];
  }
}}

// An update of an array that the program has not mapped does nothing.
LOOP(absent) {
  EACH(map(tofrom: a[0:n])) a[i] += 1;
  if (step == 5) {
    PRAGMA(omp target update to(a[0:n]))
    PRAGMA(omp target exit data map(release: a[0:0]))
  }
}}

LOOP(nested) {
  PRAGMA(omp target enter data map(to: a[0:n]))
  PRAGMA(omp target data map(tofrom: a[0:n])) EACH() a[i] += 1;
  b[step] = a[0];
  PRAGMA(omp target exit data map(from: a[0:n]))
}}

NOINLINE void others(double *a, double *b, long n) {
  PRAGMA(omp target data map(to: b[0:n]))
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += ++b[i];
    PRAGMA(omp target update from(b[0:1]))
  }
}

__attribute__((optnone)) int main(void) {
  // CHECK: region: 2000 up, 1000 down
  COUNT("region", region(A, B, N));
  // CHECK: reads inside: 1000 up, 10000 down
  COUNT("reads inside", reads_inside(A, B, N));
  // CHECK: discards: 10000 up, 11000 down
  COUNT("discards", discards(A, B, N));
  // CHECK: unstructured: 1000 up, 1000 down
  COUNT("unstructured", unstructured(A, B, N));
  // CHECK: updates: 2010 up, 10000 down
  COUNT("updates", updates(A, B, N));
  // CHECK: absent: 2000 up, 2000 down
  COUNT("absent", absent(A, B, N));
  // CHECK: nested: 10000 up, 10000 down
  COUNT("nested", nested(A, B, N));
  // CHECK: others: 2000 up, 1010 down
  COUNT("others", others(A, B, N));
}
