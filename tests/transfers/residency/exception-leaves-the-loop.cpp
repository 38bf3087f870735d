// Whoever catches an exception, and each destructor on the way, finds the data on the host.
//
// RUN: %same %s %offload | FileCheck %s
// RUN: %same %s %offload -static-libgcc | FileCheck %s

#include "Inputs/ports.h"

#include <iostream>
#include <stdexcept>

struct Watcher {
  double *a;
  ~Watcher() { printf("%a\n", a[3]); }
};

NOINLINE void throws(double *a, long n, long last) {
  Watcher watcher{a};
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    if (step == last) throw std::runtime_error("diverged");
  }
}

NOINLINE void prints(double *a, long n) {
  Watcher watcher{a};
  for (int step = 0; step < 10; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} it is updated if the host needs that for {{.*}}(line [[@LINE+3]])
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    if (step == 4) std::cout << "step " << step << '\n';
    std::swap(a[0], a[1]);
  }
}

char *spare;

// This gets a cleanup of its own.
NOINLINE void prints_unguarded(double *a, long n, std::size_t bytes) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    if (step == 4) spare = new char[bytes];
    std::cout << step;
  }
}

// This handler is passed over, for all but an `int`.
NOINLINE void catches_another(double *a, long n, int steps) {
  try {
    while (steps--) {
      // CHECK-DAG: :[[@LINE+1]]:{{.*}} the kernel's arrays do not stay on the device: the host needs them back before {{.*}}, which may throw
      EACH(map(tofrom: a[0:n])) a[i] += 1;
      std::clog << steps;
    }
  } catch (int) {
    a[0] = 0;
  }
}

struct Full : std::streambuf {};

int main() {
  std::clog.rdbuf(new Full), std::clog.exceptions(std::ios::badbit);
  COUNT("another", try { catches_another(A, N, 10); } catch (std::exception &) { puts("caught"); });
  std::clog.exceptions(std::ios::goodbit);
  // This is the first cleanup to run: an earlier one would set up a static unwinder.
  // CHECK: no memory: 1000 up, 1000 down
  COUNT("no memory", try { prints_unguarded(A, N, opaque(1L << 62)); } catch (std::bad_alloc &) { puts("caught"); });
  // CHECK: throws: 1000 up, 1000 down
  COUNT("throws", try { throws(A, N, 6); } catch (std::exception &) { puts("caught"); });
  // CHECK: prints: 1018 up, 1018 down
  COUNT("prints", prints(A, N));
  // CHECK: unguarded: 1000 up, 1000 down
  COUNT("unguarded", prints_unguarded(A, N, 8));
}
