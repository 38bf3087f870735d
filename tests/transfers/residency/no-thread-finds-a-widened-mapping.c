// A widened mapping is present but not filled. Another thread that maps bytes in it would skip its
// upload, so there is none while another thread may run.
//
// RUN: %same %s %offload %trace | FileCheck %s
// CHECK: stays on the device across the loop
// CHECK: ferrite: sweeps:{{[0-9]+}}: array not kept; failed check: threads

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void idle(double until) { while (omp_get_wtime() < until) {} }

__attribute__((noinline)) double sweeps(const double *a, long n, long w, double start) {
  double sum = 0;
  for (int step = 0; step < 3; step++) {
    long first = step == 0 ? w : 0;
#pragma omp target map(to: a[first:n - w]) map(tofrom: sum)
    sum += a[first];
    idle(start + step * 0.5);
  }
  return sum;
}

// Its section lies inside the other thread's first one, and apart from its later ones.
__attribute__((noinline)) double tail(const double *a, long n, long w) {
  double sum = 0;
#pragma omp target map(to: a[n - w:w]) map(tofrom: sum)
  for (long i = n - w; i < n; i++) sum += a[i];
  return sum;
}

int main(void) {
  long n = 1 << 20, w = 1000;
  double *a = malloc(n * sizeof *a), x = 0, y = 0;
  for (long i = 0; i < n; i++) a[i] = i;
#pragma omp target
  {}
  double start = omp_get_wtime();
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    x = sweeps(a, n, w, start);
  } else {
    idle(start + 0.25);
    y = tail(a, n, w);
  }
  printf("%.0f %.0f\n", x, y);
}
