// In a coroutine, a nest between two suspensions is optimized, and one that suspends is not. Arrays
// and results that live in the frame keep their values.
//
// RUN: %same %s -std=c++20 %force %trace | FileCheck %s

#include "check.h"
#include <coroutine>

struct Steps {
  struct promise_type {
    double value;
    Steps get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(double given) { return value = given, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { abort(); }
  };
  std::coroutine_handle<promise_type> handle;
};

NOINLINE Steps powers(int n, const double *m) {
  double a[40][40], b[40][40];
  struct { int table[32], scale; } settings = {{}, 3};
  fill(&a[0][0], 40 * 40);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls
  for (int step = 0; step < 3; step++) {
    double last = 0;
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        b[i][j] = 0;
        for (int k = 0; k < n; k++) last = b[i][j] += a[i][k] * m[k * n + j];
      }
    settings.table[(n + step) & 31] = step;
    co_yield last;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) a[i][j] = b[j][i] + last;
      co_yield a[i][0] * settings.scale + settings.table[i & 31];
    }
  }
}

int main() {
  static double m[37 * 37];
  fill(m, 37 * 37);
  // CHECK: optimized version ran
  auto handle = powers(opaque(37), m).handle;
  for (handle.resume(); !handle.done(); handle.resume()) printf("%a\n", handle.promise().value);
  handle.destroy();
}
