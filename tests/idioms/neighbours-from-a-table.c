// A table of neighbours is taken to count up. Where it does not, the original takes over.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "../loops/Inputs/arrays.h"

NOINLINE void smooth(int n, int *left, int *right, double *to, double *from) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
  for (int i = 0; i < n; i++) {
    double own = from[i], sum = from[left[i]] + from[right[i]];
    to[i] = own + 0.1 * (sum - 2 * own) + 0.05 * (own - own * own * own) / (2 + sum * sum);
  }
}

enum { N = 5003 };
int left[N], right[N];

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: smooth:{{[0-9]+}}: {{.*}}version ran
  for (int i = 0; i < N; i++) left[i] = (i + N - 1) % N, right[i] = (i + 1) % N;
  COMPARE(smooth(N, left, right, A, B));
  for (int i = 0; i < N; i += 37) left[i] = i / 2;
  COMPARE(smooth(N, left, right, A, B));
  for (int i = 0; i < N; i++) left[i] = i * 7 % N, right[i] = N - 1 - i;
  COMPARE(smooth(N, left, right, A, B));
  COMPARE(smooth(N, left, right, A, A));
}
