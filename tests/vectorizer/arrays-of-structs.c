// Fields of mixed sizes are loaded and stored in lanes, and those that the loop skips stay.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "check.h"

struct particle {
  double position[3], speed[3];
  float mass;
  short bounces;
  char kind, unused;
};

NOINLINE void move(int n, struct particle *to, const struct particle *from, double step) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    for (int d = 0; d < 3; d++)
      to[i].position[d] = from[i].position[d] + step * from[i].speed[d] / from[i].mass;
    if (from[i].kind & 1) to[i].speed[1] = -from[i].speed[1], to[i].bounces++;
  }
}

int main(void) {
  enum { N = 203 };
  static struct particle p[2 * N];
  for (int i = 0; i < 2 * N; i++) {
    fill(p[i].position, 3), fill(p[i].speed, 3);
    p[i].mass = 1 + i, p[i].bounces = i, p[i].kind = next_number(), p[i].unused = i;
  }
  // CHECK: ferrite: move:{{[0-9]+}}: optimized version ran
  move(N, p + N, p, 0.1), show("apart", p, sizeof p);
  // CHECK: ferrite: move:{{[0-9]+}}: original ran; failed check: overlap
  move(N, p + 1, p, 0.1), show("shifted", p, sizeof p);
}
