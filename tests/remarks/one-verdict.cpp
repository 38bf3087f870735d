// A nest has one remark, however often it is inlined or tried, at the user's own line.
//
// RUN: %ferrite -O3 -march=x86-64-v3 -g -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics \
// RUN:   -c %s -o %t.o 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=remark:
// REQUIRES: x86_64

#include <algorithm>
#include <string>
#include <vector>

static inline __attribute__((always_inline)) void product(int n, double *c, double *a, double *b) {
  // CHECK: one-verdict.cpp:[[@LINE+1]]:{{.*}} remark: loop nest optimized: {{.*}}; runs if {{.*}}n
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void once(int n, double *c, double *a) { product(n, c, a, a + n * n); }
void again(int n, double *c, double *a, double *b) { product(n, c, b, a); }

void good(int n, float (*__restrict to)[1024], float (*__restrict from)[1024]) {
  // CHECK: one-verdict.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}} it is already good
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 1000; j++) to[i][j] += from[i][j];
}

double blocked(int n, double (*a)[1024]) {
  double sum = 0;
  // CHECK: one-verdict.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}} accumulates in {{.*}} in a fixed order
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += a[i][j];
  return sum;
}

bool returns(int n, int (*to)[1024], int (*from)[1024]) {
  // CHECK: one-verdict.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}}a break, a return
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (from[j][i] < 0) return false;
      to[j][i] = from[j][i];
    }
  return true;
}

template <class... T> void log_with_a_long_name(const T &...);

void logs(std::vector<std::vector<int>> &rows) {
  // CHECK: one-verdict.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}}calls 'void log_with_a_long_name<...>(...)'
  for (auto &row : rows)
    for (int &each : row) log_with_a_long_name(rows, each);
}

// Neither the library's loops nor its strings are the user's business.
void show(const std::string &);
void library(std::vector<int> &values) {
  std::sort(values.begin(), values.end());
  show("short"), show(std::string("a") + "b");
}
