// A launch keeps the arrays of its last two runs at most. If the device is full, it keeps none.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

enum { CHUNKS = 20 };

static int most_present;

HELPER void look(void) {
  int count = 0;
  for (int chunk = 0; chunk < CHUNKS; chunk++) count += omp_target_is_present(A + 100 * chunk, 0);
  most_present = count > most_present ? count : most_present;
}

NOINLINE void chunks(double *a, long n) {
  for (long chunk = 0; chunk < CHUNKS; chunk++) EACH(map(tofrom: a[chunk * n:n])) a[chunk * n + i] += 1;
}

NOINLINE void in_turn(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: b[0:n])) b[i] += 2;
  }
}

int main(void) {
  COUNT("chunks", watch_launches(look), chunks(A, opaque(100)), watch_launches(NULL));
  // CHECK: 2 chunks at most
  fprintf(stderr, "%d chunks at most\n", most_present);
  // CHECK: ferrite: in_turn:{{[0-9]+}}: no array kept; failed check: memory
  // CHECK: full: 20000 up, 20000 down
  COUNT("full", fail_device_allocations(1), in_turn(A, B, N));
  // CHECK: roomy: 2000 up, 2000 down
  COUNT("roomy", fail_device_allocations(0), in_turn(A, B, N));
}
