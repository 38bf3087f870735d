// Each tile at the end of a clamped row loads lane by lane. A short row would have no other tiles, and
// LLVM unrolls the original's small window. With a window of unknown size, the kernel wins.
//
// REQUIRES: x86_64
// RUN: %ferrite -O3 -march=x86-64-v4 -Rpass=ferrite -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s

#include <stdlib.h>

static int clamp(int at, int end) {
  if (at < 0) at = 0;
  return at < end ? at : end - 1;
}

#define MATCH(side)                                                                                \
  for (int dy = 0; dy < 40; dy++)                                                                  \
    for (int dx = -16; dx <= 16; dx++)                                                             \
      for (int down = 0; down < 4; down++)                                                         \
        for (int across = 0; across < 4; across++) {                                               \
          unsigned short sum = 0;                                                                  \
          for (int y = 0; y < side; y++)                                                           \
            for (int x = 0; x < side; x++)                                                         \
              sum += abs(block[4 * down + y][4 * across + x] -                                     \
                         image[clamp(top + dy + 4 * down + y, h)][clamp(dx + 4 * across + x, w)]); \
          score[down][across][dy][dx + 16] = sum;                                                  \
        }

#define ARRAYS short score[][4][40][33], const short block[][w], const short image[][w]

void small(int top, int h, int w, ARRAYS) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} register kernel
  MATCH(4)
}

void any(int side, int top, int h, int w, ARRAYS) {
  // CHECK: :[[@LINE+1]]:{{.*}} register kernel
  MATCH(side)
}
