// The new code keeps no state, and its frames are small: four threads run it at once, on 64 KiB each.
//
// RUN: %same %s %force %trace -Wframe-larger-than=16384 -Werror=frame-larger-than \
// RUN:   | grep -c 'optimized version ran' | FileCheck %s
// RUN: %same %s %force -fsanitize=thread
// RUN: %ferrite %families %force -c -o %t.o
// RUN: llvm-nm %t.o | not grep ' [bBdD] '
//
// CHECK: 120

#include "Inputs/families.c"
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 5 };

static void *work(void *data) {
  uint64_t *hash = data;
  for (int round = 0; round < ROUNDS; round++) *hash += run_all(101, *hash % 13);
  return NULL;
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 64 << 10);
  pthread_t threads[THREADS];
  uint64_t hashes[THREADS] = {1, 2, 3, 4};
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], &small, work, &hashes[i])) return 1;
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  show("hashes", hashes, sizeof hashes);
}
