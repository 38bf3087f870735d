// A virtual or indirect call finds its callee's twin in a table. Any other callee gets current data.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

struct Stage {
  virtual void run(double *a, long n) { a[0] += a[n - 1]; }
};

struct Shift : Stage {
  void run(double *a, long n) override { EACH(map(tofrom: a[0:n])) a[i] += 1; }
};

struct Scale : Stage {
  void run(double *a, long n) override { EACH(map(tofrom: a[0:n])) a[i] /= 3; }
};

NOINLINE void pipeline(Stage *first, Stage *second, double *a, long steps) {
  for (long step = 0; step < steps; step++) first->run(a, N), second->run(a, N);
}

__attribute__((optnone)) int main() {
  Stage on_host;
  Shift shift;
  Scale scale;
  // CHECK: kernels: 1000 up, 1000 down
  COUNT("kernels", pipeline(&shift, &scale, A, 10));
  // CHECK: host: 10000 up, 10000 down
  COUNT("host", pipeline(&shift, &on_host, A, 10));
}
