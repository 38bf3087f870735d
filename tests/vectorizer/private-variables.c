// Each lane has its own copy of the structs and arrays that an iteration declares.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

struct state {
  double position[3], speed;
  int bounces;
};

static NOINLINE void advance(struct state *s, int axis) {
  s->position[axis] += s->speed;
  if (s->position[axis] > 1) s->speed = -s->speed, s->bounces++;
}

NOINLINE void structs(int n, int steps, double *y, const double *x) {
  // CHECK: :[[#STRUCTS:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    struct state s = {{x[i], y[i], 0}, x[i] - y[i], 0};
    for (int k = 0; k < steps; k++) advance(&s, k % 3);
    y[i] = s.position[0] + s.position[1] + s.position[2] + s.bounces;
  }
}

NOINLINE void run_time_size(int n, int m, double *y, const double *x) {
  // CHECK: :[[#RUN_TIME_SIZE:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    double t[m];
    t[0] = x[i];
    for (int k = 1; k < m; k++) t[k] = t[k - 1] * x[i] + 1;
    for (int k = m - 2; k >= 0; k--) t[k] -= 0.5 * t[k + 1];
    y[i] = t[0];
  }
}

NOINLINE void varying_subscripts(int n, int m, double *y, const double x[n][m]) {
  // CHECK: :[[#VARYING_SUBSCRIPTS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 private array
  for (int i = 0; i < n; i++) {
    int bins[8] = {0};
    for (int k = 0; k < m; k++) bins[(int)(4 + 4 * x[i][k])]++;
    y[i] = bins[i % 8] - bins[3];
  }
}

// This array outlives an iteration, and carries counts to the next.
NOINLINE void shared_bins(int n, int m, double *y, const double x[n][m]) {
  int bins[8] = {0};
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}private array
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) bins[(int)(4 + 4 * x[i][k])]++;
    y[i] = bins[i % 8] - bins[3];
  }
}

int main(void) {
  // CHECK: ferrite: structs:[[#STRUCTS]]: optimized version ran
  COMPARE(structs(203, 10, A, B));
  // CHECK: ferrite: run_time_size:[[#RUN_TIME_SIZE]]: optimized version ran
  COMPARE(run_time_size(203, 13, A, B));
  // CHECK: ferrite: varying_subscripts:[[#VARYING_SUBSCRIPTS]]: optimized version ran
  COMPARE(varying_subscripts(203, 13, A, B));
  COMPARE(shared_bins(203, 13, A, B));
}
