// Four sanitizers would miss faults in new code, or invent some. Under them a nest stays as it was.
//
// DEFINE: %{build} = %ferrite -O3 -march=native -Rpass=ferrite -Rpass-missed=ferrite %s -o %t
// RUN: %{build} -fsanitize=thread 2>&1 | FileCheck %s -DNAME=thread
// RUN: not %t race 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: %{build} -fsanitize=memory 2>&1 | FileCheck %s -DNAME=memory
// RUN: not %t unset 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: %{build} -fsanitize=type 2>&1 | FileCheck %s -DNAME=type
// RUN: %if x86_64 %{ %{build} -fsanitize=numerical 2>&1 | FileCheck %s -DNAME=numerical %}
// RUN: %{build} -fsanitize=address 2>&1 | FileCheck %s --check-prefix=ADDRESS
//
// Real-time code can do without `malloc`.
// RUN: %same %s -fsanitize=realtime -fno-builtin-malloc | FileCheck %s --check-prefix=ADDRESS

#include "../support/check.h"
#include <pthread.h>
#include <stdatomic.h>

enum { N = 192 };
double a[N][N], b[N][N], c[N][N];

static inline void product(int n) {
  // CHECK: :[[@LINE+2]]:{{.*}} not optimized: -fsanitize=[[NAME]] needs the original's own accesses
  // ADDRESS: :[[@LINE+1]]:{{.*}} nest optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void process(const int *n) __attribute__((nonblocking)) { product(*n); }

static atomic_int has_written;

static void *scribble(void *unused) {
  b[5][5] = 1;
  atomic_store_explicit(&has_written, 1, memory_order_relaxed);
  return unused;
}

int main(int argc, char **argv) {
  int n = opaque(N), mode = argc > 1 ? argv[1][0] : 0;
  fill(a[0], N * N), fill(b[0], N * N);
  // RACE: ThreadSanitizer: data race
  pthread_t other;
  if (mode == 'r' && !pthread_create(&other, 0, scribble, 0))
    while (!atomic_load_explicit(&has_written, memory_order_relaxed)) {}
#if __has_feature(memory_sanitizer)
  // UNSET: MemorySanitizer: use-of-uninitialized-value
  void __msan_poison(const volatile void *, size_t);
  if (mode == 'u') __msan_poison(&n, sizeof n);
#endif
  process(&n);
  show("c", c, sizeof c);
}
