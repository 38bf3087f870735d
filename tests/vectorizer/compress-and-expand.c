// A counter that only some iterations advance says where to store or to load.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"
// RUN: %if avx512_vbmi2 %{ %same %s %force %trace %disable=scops -march=icelake-server | FileCheck %s %}
// RUN: %if x86_64 %{ %ferrite -O3 %force %disable=scops -march=icelake-server -I%S/../support -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=BYTES %}
// BYTES: vpcompressb
// BYTES: vpexpandw

#include "../loops/Inputs/arrays.h"

NOINLINE int compress(int n, double *y, const double *x) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (x[i] > 0) y[count++] = x[i] / 3;
  return count;
}

NOINLINE int expand(int n, double *y, const double *x) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (y[i] > 0) y[i] = x[count++] / 3;
  return count;
}

// The bytes ask for more lanes than a register has for the doubles.
NOINLINE int compress_wide(int n, double *y, const double *x, unsigned char *restrict ages) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    unsigned char age = ages[i];
    for (int k = 0; k < (age & 7); k++) age = age * 5 + 1;
    if ((ages[i] = age) & 16) y[count++] = x[i];
  }
  return count;
}

NOINLINE int compress_bytes(int n, signed char *y, const signed char *x) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (x[i] & 5) y[count++] = x[i];
  return count;
}

// The doubles leave fewer lanes than the narrowest register has for the bytes.
NOINLINE int compress_signs(signed char *y, double *restrict x) {
  int count = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} loop vectorized:
#pragma nounroll
  for (int i = 0; i < 8; i++) {
    x[i] = x[i] * x[i] * x[i] - x[i] / 3;
    if (x[i] > 0) y[count++] = i;
  }
  return count;
}

NOINLINE int expand_shorts(int n, short *y, const short *x) {
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (y[i] & 5) y[i] = x[count++];
  return count;
}

int main(void) {
  // CHECK: ferrite: compress_signs:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", compress_signs(A, B)));
  // CHECK: ferrite: compress_bytes:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", compress_bytes(203, A, B)));
  // CHECK: ferrite: expand_shorts:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", expand_shorts(203, A, B)));
  // CHECK: ferrite: compress_wide:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", compress_wide(203, A, B, C)));
  // CHECK: ferrite: compress:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", compress(203, A, B)));
  // CHECK: ferrite: expand:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%d\n", expand(203, A, B)));
  // CHECK: ferrite: compress:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(printf("%d\n", compress(203, (double *)A + 3, A)));
  // CHECK: ferrite: expand:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(printf("%d\n", expand(203, A, A)));
}
