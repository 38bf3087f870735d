// ISO C leaves `random` and `fileno` to the program.
//
// RUN: clang -O2 -std=c11 -DLIBRARY -c %s -o %t.o
// RUN: %same %s %offload -std=c11 %t.o | FileCheck %s

// `-pthread` would have POSIX's names declared.
#undef _REENTRANT
#include <stdio.h>

#ifdef LIBRARY
int fileno;

void random(double *a, long n) {
  for (long i = 0; i < n; i++) a[i] += i % 7;
}
#else
extern int fileno;
void random(double *a, long n);

static double a[1000];

__attribute__((noinline)) void perturbs(int steps) {
  while (steps--) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} it leaves before a call of 'random'
#pragma omp target map(tofrom: a)
    for (long i = 0; i < 1000; i++) a[i] += 1;
    random(a, 1000);
  }
}

__attribute__((noinline)) void reports(FILE *file, int steps) {
  while (steps--) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} stays on the device across the loop
#pragma omp target map(tofrom: a)
    for (long i = 0; i < 1000; i++) a[i] += 1;
    fprintf(file, "%d %g\n", fileno++, a[500]);
  }
}

int main(int count, char **arguments) { perturbs(4 + count), reports(stdout, 4 + count); }
#endif
