// A loop that divides its counter is cut where a quotient changes, whatever the signs and the limits.
//
// RUN: %same %s -Wno-pass-failed | FileCheck %s --implicit-check-not="cut into rows"
// RUN: %if runs-aarch64 %{ %same %s -Wno-pass-failed %aarch64 %always-fused | FileCheck %s %}

#include "../loops/Inputs/arrays.h"
#include <fenv.h>
#include <limits.h>

NOINLINE void periodic(int n, double *to, double *from) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (int i = 0; i < n; i++) to[i] = from[(i + 1) % n] - from[(i + n - 1) % n];
}

NOINLINE long signs(int first, int end, int n, double *middle) {
  long sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (int i = first; i < end; i++) middle[i % n] += i / n, sum = sum % 1000003 * 3 + i;
  return sum;
}

NOINLINE void wraps(unsigned first, unsigned count, unsigned n, double *to) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (unsigned i = 0; i != count; i++) to[(first + i) % n] += i;
}

// It divides only if it may, and so does the new loop.
NOINLINE void guarded(int count, int n, double *restrict to, double *by) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  for (int i = 0; i < count; i++)
    if (by[i] != 0) to[i] = to[count + i / n] / by[i];
}

// Only in a row is this a sum, which the pragma would then let LLVM reorder.
NOINLINE void row_sums(int count, int n, double *restrict sums, double *terms) {
  // CHECK: :[[@LINE+2]]:{{.*}} loop cut into rows
#pragma clang loop vectorize(enable)
  for (int i = 0; i < count; i++) sums[i / n] += terms[i];
}

NOINLINE void small_constant(int n, double *to) {
  for (int i = 0; i < n; i++) to[i] = to[n + i % 3];
}

NOINLINE void few_steps(int first, int n, double *to) {
  for (int i = 0; i < 3; i++) to[(first + i) % n] += i;
}

NOINLINE void divisor_changes(int count, int *n, int *to) {
  for (int i = 0; i < count; i++) to[i / *n] += 1;
}

NOINLINE void only_reports(int count, int every) {
  for (int i = 0; i < count; i++)
    if (i % every == 0) puts("tick");
}

__attribute__((optnone)) int main(void) {
  for (int n = 100; n >= 0; n -= n > 4 ? 48 : 1) COMPARE(periodic(n, A, B));
  int limits[][3] = {{-50, 70, 7},  {-50, 70, -7},   {3, 5, 100}, {0, 90, 1}, {5, 5, 0},
                     {-9, 9, -1},   {0, 1000, 100},  {INT_MAX - 95, INT_MAX, 10},
                     {INT_MIN, INT_MIN + 40, 9}};
  for (int at = 0; at < 9; at++)
    COMPARE(printf("%ld\n", signs(limits[at][0], limits[at][1], limits[at][2], B)));
  COMPARE(wraps(UINT_MAX - 20, 100, 17, A));
  COMPARE(wraps(INT_MAX - 20, 100, 17, A));

  static double by[1000];
  COMPARE(guarded(1000, 0, A, by));
  by[500] = 2;
  feclearexcept(FE_ALL_EXCEPT);
  COMPARE(guarded(1000, 100, A, by));
  printf("%d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));

  int numbers[50] = {2};
  COMPARE(row_sums(5000, 500, A, B));
  COMPARE(small_constant(100, A));
  COMPARE(few_steps(99, 100, A));
  divisor_changes(90, numbers, numbers), only_reports(5, 2);
  show("numbers", numbers, sizeof numbers);
}
