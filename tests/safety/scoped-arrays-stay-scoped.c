// An array that is declared inside a nest still shares its room with others, and still ends with its
// scope. One that lives on keeps its contents.
//
// RUN: %same %s %force %trace -Werror=frame-larger-than -Wframe-larger-than=40000 | FileCheck %s
// RUN: %ferrite -O3 %force -fsanitize=address -Rpass=ferrite %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ESCAPES
// RUN: not %t dangle 2>&1 | FileCheck %s --check-prefix=FAULT

#include "../support/check.h"

#define EACH(i, n) for (int i = 0; i < n; i++)
#define INLINE static inline __attribute__((always_inline))

enum { N = 40 };
double a[N][N], m[N][N];

INLINE void transform(int n) {
  EACH(i, n) {
    double row[2048];
    EACH(j, n) {
      row[j] = 0;
      EACH(k, n) row[j] += a[i][k] * m[k][j];
    }
    EACH(j, n) a[i][j] = row[j];
  }
}

// CHECK-COUNT-4: optimized version ran
NOINLINE void four_times(int n) {
  transform(n), puts("one");
  transform(n), puts("two");
  transform(n), puts("three");
  transform(n);
}

// CHECK: lives_on:{{[0-9]+}}: optimized version ran
NOINLINE void lives_on(int n) {
  EACH(j, n) EACH(i, n) a[i][j] += 1;
  double sums[N];
  EACH(j, n) {
    sums[j] = 0;
    EACH(i, n) sums[j] += a[i][j];
  }
  {
    double other[N];
    fill(other, N);
    show("other", other, sizeof other);
  }
  show("sums", sums, sizeof sums);
}

// Together, these would need three times the room.
// CHECK-COUNT-6: in_turn:{{[0-9]+}}: optimized version ran
NOINLINE void in_turn(int n) {
#define STEP                                                                                       \
  {                                                                                                \
    double copy[N][64];                                                                            \
    EACH(j, n) EACH(i, n) copy[i][j] = a[i][j] + 1;                                                \
    EACH(j, n) EACH(i, n) a[i][j] = copy[i][j] / 2 + copy[n - 1 - i][j];                           \
  }
  EACH(step, n / 20){STEP STEP STEP}
}

NOINLINE double dangle(int n) {
  double *last = a[0];
  // ESCAPES: :[[@LINE+1]]:{{.*}} nest optimized
  EACH(i, n) {
    double row[N];
    last = row;
    EACH(j, n) {
      row[j] = 0;
      EACH(k, n) row[j] += a[i][k] * m[k][j];
    }
    EACH(j, n) a[i][j] = row[j];
  }
  // FAULT: AddressSanitizer: stack-use-after-scope
  return last[opaque(1)];
}

int main(int argc, char **argv) {
  fill(a[0], N * N), fill(m[0], N * N);
  if (argc > 1) return dangle(opaque(N)) > 1e30;
  four_times(opaque(N));
  lives_on(opaque(N));
  in_turn(opaque(N));
  show("a", a, sizeof a);
}
