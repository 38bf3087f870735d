// Compares products of complex matrices, with and without values that are not finite.
#include "check.h"

enum { N = 67, PARTS = 2 * N * N };
static double left[PARTS], right[PARTS], result[PARTS];

static __attribute__((noinline, optnone)) void fill_finite(void) {
  fill(left, PARTS);
  fill(right, PARTS);
  fill(result, PARTS);
}

// Where both parts of a plain product are NaN, the language recovers an infinity if it can.
static __attribute__((noinline, optnone)) void fill_special(void) {
  fill_finite();
  double infinity = __builtin_inf(), nan = __builtin_nan("");
  left[2 * (3 * N + 5)] = nan;
  left[2 * (20 * N + 7)] = infinity;
  left[2 * (20 * N + 7) + 1] = nan;
  right[2 * (11 * N + 13)] = infinity;
  right[2 * (11 * N + 13) + 1] = -infinity;
  right[PARTS - 2] = nan;
  right[PARTS - 1] = -infinity;
}

// The sign and the payload of a NaN depend on the order of operands, which the compiler may choose.
static __attribute__((noinline, optnone)) void show_parts(double *parts) {
  for (int i = 0; i < PARTS; i++)
    if (parts[i] != parts[i]) parts[i] = __builtin_nan("");
  show("parts", parts, PARTS * sizeof *parts);
}
