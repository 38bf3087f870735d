// A print, a `new` or a random number may run code that another file has installed. Arrays then leave
// first.
//
// DEFINE: %{both} = sh -c '%t.plain $0 > %t.expected && %t.ferrite $0 | diff %t.expected - && test -s %t.expected'
// RUN: clang++ -O2 -fPIC -c %S/Inputs/hooks.cpp -o %t.o
// RUN: %same %s %offload %t.o %trace -fno-pic -no-pie | FileCheck %s
// RUN: %{both} stdout && %{both} pipe && %{both} buffer && %{both} tie && %{both} facet
// RUN: %{both} new && %{both} terminate && %{both} abort && %{both} replaced
//
// With no hook, the array stays throughout.
// CHECK: stays on the device across the loop
// CHECK: array kept
// CHECK-NOT: array kept

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>

extern double *watched;
void install(const std::string &hook);

char *spare;

__attribute__((noinline)) void steps(double *a, long n, bool fails, bool draws) {
  for (long step = 0; step < 10; step++) {
#pragma omp target map(tofrom: a[0:n])
    for (long i = 0; i < n; i++) a[i] += 1;
    printf("step %ld\n", step);
    std::cout << step;
    spare = new char[fails && step == 5 ? 1L << 62 : 8];
    if (draws) *spare = lrand48();
  }
}

int main(int count, char **arguments) {
  std::string hook = count > 1 ? arguments[1] : "";
  watched = new double[1000]();
  install(hook);
  steps(watched, 1000, hook == "new" || hook == "terminate" || hook == "abort", hook == "replaced");
  fprintf(stdout, "%g\n", watched[3]);
}
