// A shared loop over one tile is no loop at all. Its buffers are those of the first thread.
//
// RUN: %same %s -O2 %force %trace -Xclang -mllvm -Xclang -ferrite-threads %libomp | FileCheck %s

#define ELEMENT float
#include "Inputs/arrays.h"

NOINLINE void filter(long lda, long ldb, float *a, float *b, float *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}scalars expanded{{.*}}shared among threads
  for (int i = 0; i < 7; i++) {
    float last = 0, older = x[i];
    for (int j = 1; j < 4; j++) {
      b[i * ldb + j] = a[i * lda + j] + (last - older) * 0.1875f;
      older = last;
      last = b[i * ldb + j];
    }
  }
}

// CHECK: optimized version ran
int main(void) { COMPARE(filter(opaque(9), opaque(5), A, B, C)); }
