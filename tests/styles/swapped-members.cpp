// A time loop that swaps pointers in memory is tiled in time, and leaves them as the original does.
// One that swaps them only at times, or that has another store to them, is not.
//
// RUN: %same %s %force %trace | FileCheck %s --implicit-check-not="tiled in time"

#include <utility>
#include <vector>

#include "check.h"

#define INTERIOR for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++)
#define AROUND(a) (a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j])

struct Wave {
  int n, m;
  std::vector<double> past, now, next;

  NOINLINE void run(int steps) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
    for (int t = 0; t < steps; t++) {
      INTERIOR next[i * m + j] = 0.5 * AROUND(now) - past[i * m + j];
      std::swap(past, now);
      std::swap(now, next);
    }
  }
};

NOINLINE void swaps_first(int steps, int n, int m, double *&a, double *&b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    std::swap(a, b);
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
  }
}

NOINLINE void with_local(int steps, int n, int m, double *&a, double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    std::swap(a, b);
  }
}

struct Grid {
  int m;
  std::vector<double> cells;
  double &operator()(int i, int j) { return cells[i * m + j]; }
};

NOINLINE void grids(int steps, int n, Grid &a, Grid &b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
  for (int t = 0; t < steps; t++) {
    int m = a.m;
    INTERIOR b(i, j) = 0.25 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1));
    std::swap(a, b);
  }
}

NOINLINE void at_times(int steps, int n, int m, double *&a, double *&b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address is loaded or chosen
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i * m + j] = 0.25 * AROUND(a);
    if (t % 3) std::swap(a, b);
  }
}

NOINLINE void disturbed(int steps, int n, int m, double **pair, int which) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address is loaded or chosen
  for (int t = 0; t < steps; t++) {
    INTERIOR pair[1][i * m + j] = 0.25 * AROUND(pair[0]);
    std::swap(pair[0], pair[1]);
    if (t == 5) pair[which] = pair[2];
  }
}

__attribute__((optnone)) int main() {
  int n = 14, m = 601, count = n * m;
  Wave wave{n, m, std::vector<double>(count), std::vector<double>(count + 1), std::vector<double>(count + 2)};
  std::vector<double> *all[] = {&wave.past, &wave.now, &wave.next};
  double *pair[] = {wave.past.data(), wave.now.data(), wave.next.data()};
  auto report = [&] {
    for (auto *each : all) show("field", each->data(), each->size() * sizeof(double));
    for (auto *each : pair) show("pointer", each, count * sizeof(double));
  };
  for (auto *each : all) fill(each->data(), each->size());

  // CHECK-COUNT-4: ferrite: {{.*}}Wave{{.*}}: optimized version ran
  for (int steps : {0, 69, 70, 71}) wave.run(steps), report();
  // CHECK-COUNT-2: ferrite: {{.*}}swaps_first{{.*}}: optimized version ran
  for (int steps : {40, 41}) swaps_first(steps, n, m, pair[0], pair[1]), report();
  // CHECK-NEXT: ferrite: {{.*}}swaps_first{{.*}}: original ran; failed check: overlap
  swaps_first(41, n, m, pair[0], pair[0]), report();
  double *same = pair[0];
  // CHECK-NEXT: ferrite: {{.*}}swaps_first{{.*}}: original ran; failed check: rows
  swaps_first(41, n, m, pair[0], same), report();
  // CHECK-COUNT-2: ferrite: {{.*}}with_local{{.*}}: optimized version ran
  for (int steps : {40, 41}) with_local(steps, n, m, pair[0], pair[2]), report();
  // CHECK-NEXT: ferrite: {{.*}}grids{{.*}}: optimized version ran
  // CHECK-NEXT: ferrite: {{.*}}grids{{.*}}: original ran; failed check: swapped sizes
  for (int other : {m, m - 1}) {
    Grid a{m, wave.now}, b{other, wave.past};
    grids(41, n, a, b);
    for (Grid *each : {&a, &b}) show("grid", each->cells.data(), count * sizeof(double)), printf("%d\n", each->m);
  }
  at_times(41, n, m, pair[0], pair[1]), report();
  disturbed(41, n, m, pair, 1), report();
}
