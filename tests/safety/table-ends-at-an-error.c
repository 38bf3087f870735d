// A program may end at a short row, and so never read the rest of a table. Nor does its check.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

#include <setjmp.h>

enum { SIZE = 80, SHORT = 20 };

typedef struct {
  double *elements;
  long length;
} Row;

static jmp_buf caught;

NOINLINE void downwards(long n, double *restrict a, double *restrict c, Row *restrict rows) {
  for (long i = n - 1; i >= 0; i--) {
    if (rows[i].length < n) longjmp(caught, 1);
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) a[i * n + j] += rows[i].elements[k] * c[k * n + j];
  }
}

NOINLINE void both(long n, double *restrict a, Row *restrict right, Row *restrict left) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) {
        if (k >= left[i].length || j >= right[k].length) longjmp(caught, 1);
        a[i * n + j] += left[i].elements[k] * right[k].elements[j];
      }
}

__attribute__((optnone)) Row *table(int count, int fence, int short_row) {
  Row *rows = allocate_fenced(count * sizeof(Row), fence);
  for (int i = 0; i < count; i++) rows[i] = (Row){C + i * SIZE, i == short_row ? 0 : SIZE};
  return rows;
}

#define TRY(call) COMPARE(if (!setjmp(caught)) call)

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: downwards:{{[0-9]+}}: optimized version ran
  TRY(downwards(SIZE, A, B, table(SIZE, FENCE_BEFORE, -1)));
  // CHECK: ferrite: downwards:{{[0-9]+}}: original ran; failed check: row length
  TRY(downwards(SIZE, A, B, table(SIZE - SHORT, FENCE_BEFORE, 0) - SHORT));
  // CHECK: ferrite: both:{{[0-9]+}}: optimized version ran
  TRY(both(SIZE, A, table(SIZE, FENCE_AFTER, -1), table(SIZE, FENCE_AFTER, -1)));
  // CHECK: ferrite: both:{{[0-9]+}}: original ran; failed check: row length
  TRY(both(SIZE, A, table(SIZE, FENCE_AFTER, SHORT), table(1, FENCE_AFTER, -1)));
}
