// One table covers all threads, and a shared library with its own copy of a template.
//
// RUN: %ferrite -O3 -gline-tables-only %profile -shared -fPIC -Wl,-Bsymbolic-functions \
// RUN:   %S/Inputs/library.cpp -o %t.so
// RUN: %same %s %profile %t.so > %t.out
// RUN: FileCheck %s --implicit-check-not="ferrite: profile" < %t.out
//
// The counters are no race.
// RUN: %ferrite --driver-mode=g++ -O2 -g -fsanitize=thread %profile -I %S/../support %s \
// RUN:   %S/Inputs/library.cpp -o %t.checked
// RUN: %t.checked 2>&1 | FileCheck %s --implicit-check-not=ThreadSanitizer

// CHECK: ferrite: profile of
// CHECK: {{^ *[0-9]+\.[0-9] +}}30 product.h:3, in {{.*}}product<

#include "Inputs/product.h"
#include "check.h"

#include <thread>

void square(int n, double *c, const double *a);

enum { N = 101, THREADS = 3 };
static double a[N * N], c[THREADS][N * N];

int main() {
  fill(a, N * N);
  auto work = [](int own) {
    for (int call = 0; call < opaque(5); call++) {
      square(opaque(N), c[own], a);
      algebra::product(opaque(N), c[own], a, a);
    }
  };
  std::thread threads[THREADS] = {std::thread(work, 0), std::thread(work, 1), std::thread(work, 2)};
  for (auto &each : threads) each.join();
  show("c", c, sizeof c);
}
