// Narrow integers wrap and saturate as in the source, and fill whole vectors.
//
// RUN: %same %s %force %trace %disable=scops -DELEMENT=uint8_t | FileCheck %s
// RUN: %same %s %force %trace %disable=scops -DELEMENT=int16_t | FileCheck %s
// DEFINE: %{assembly} = %ferrite -O3 -march=x86-64-v3 %force %disable=scops -I %S/../support -S %s
// RUN: %if x86_64 %{ %{assembly} -DELEMENT=uint8_t -o - | FileCheck %s --check-prefix=BYTES %}
// RUN: %if x86_64 %{ %{assembly} -DELEMENT=int16_t -o - | FileCheck %s --check-prefix=SHORTS %}

#include "../loops/Inputs/arrays.h"

// BYTES: vpmaxub {{.*}}ymm
// SHORTS: vpmaxsw {{.*}}ymm
NOINLINE void peaks(long n, long m, ELEMENT *y, const ELEMENT *x) {
  // CHECK: :[[#PEAKS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}inner loop
  for (long i = 0; i < n; i++) {
    ELEMENT level = 0;
    for (long k = 0; k < m; k++) {
      ELEMENT sample = x[k * n + i], decayed = level > 9 ? level - 9 : 0;
      level = sample > decayed ? sample : decayed;
    }
    y[i] = level;
  }
}

NOINLINE void checksums(long n, long m, ELEMENT *y, const ELEMENT *x) {
  // CHECK: :[[#CHECKSUMS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}inner loop
  for (long i = 0; i < n; i++) {
    ELEMENT check = 0;
    for (long k = 0; k < m; k++) check = (check >> 1) * 7 + x[k * n + i];
    y[i] = check;
  }
}

int main(void) {
  // CHECK: ferrite: checksums:[[#CHECKSUMS]]: optimized version ran
  COMPARE(checksums(203, 17, A, B));
  // CHECK: ferrite: peaks:[[#PEAKS]]: optimized version ran
  COMPARE(peaks(203, 17, A, B));
  // CHECK: ferrite: peaks:[[#PEAKS]]: original ran; failed check: overlap
  COMPARE(peaks(203, 17, (ELEMENT *)A + 1, A));
}
