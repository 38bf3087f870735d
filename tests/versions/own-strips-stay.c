// The author's strips of columns are kept. Without them, the same nest is reordered.
//
// RUN: %same %s %trace %disable=vectorizer,dispatch -Xclang -mllvm -Xclang -ferrite-dump \
// RUN:   | FileCheck %s --implicit-check-not="tiled in time"

#define ELEMENT float
#define CAPACITY (512 * 512)
#include "../loops/Inputs/arrays.h"

#define CELL sum[y][x] = sum[y - 1][x] + p[x][y] + q[x][y]

NOINLINE void strips(int n, float sum[n][n], float p[n][n], float q[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int first = 0; first < n; first += 8)
    for (int y = 1; y < n; y++)
      for (int x = first; x < n && x < first + 8; x++) CELL;
}

NOINLINE void rows(int n, float sum[n][n], float p[n][n], float q[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int y = 1; y < n; y++)
    for (int x = 0; x < n; x++) CELL;
}

int main(void) {
  COMPARE(strips(opaque(512), A, B, C));
  // CHECK: ferrite: rows:{{[0-9]+}}: optimized version ran
  COMPARE(rows(opaque(512), A, B, C));
}
