// The loop is refused after the function has been saved. LLVM's vectorizer follows the order of each
// block's predecessors, so it would round differently if the restored function had another.
//
// REQUIRES: x86_64
// DEFINE: %{flags} = -O3 -march=x86-64-v4 -ffp-contract=fast -c %s
// RUN: clang %{flags} -o %t.plain.o
// RUN: %ferrite %{flags} -Rpass-missed=ferrite -o /dev/null 2>&1 | FileCheck %s
// RUN: %ferrite %{flags} -o %t.o
// RUN: cmp %t.plain.o %t.o

void update(int n, float *restrict a, float *restrict b, const float *restrict c,
            const float *restrict d, const int *restrict kind, float z) {
  // CHECK: loop not vectorized: LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++) {
    float x = d[i];
    if (kind[i] == 1) a[i] += c[i] * x;
    if (x > z) a[i] *= x;
    switch (kind[i]) {
    case 0:
    case 4: a[i] += x - x * z; break;
    case 1: a[i] *= x; break;
    case 2: a[i] += x - b[i] * a[i]; break;
    default: a[i] += x;
    }
    if (kind[i] == 1) a[i] += c[i];
    if (x != 0) b[i] += a[i] * d[i + 1];
  }
}
