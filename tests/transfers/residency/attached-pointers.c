// Arrays behind the pointers of a struct stay. A pointer that is present is attached as before.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

struct Fields {
  double *in, *out;
};

NOINLINE void members(struct Fields s, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(to: s.in[0:n]) map(from: s.out[0:n])) s.out[i] = s.in[n - 1 - i] + 1;
    s = (struct Fields){s.out, s.in};
  }
}

NOINLINE void through_present_struct(struct Fields *s, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(to: s->in[0:n]) map(from: s->out[0:n])) s->out[i] = s->in[n - 1 - i] + 1;
    *s = (struct Fields){s->out, s->in};
  }
}

// Here the kernel changes the pointer that it writes through.
NOINLINE void redirected(struct Fields s, long n) {
  for (int step = 0; step < 10; step++)
#pragma omp target map(to: s, s.in[0:n]) map(tofrom: s.out[0:n])
    for (long i = 0; i < n; i++) {
      s.out[i] += s.in[i];
      if (i == n - 2) s.out = s.in;
    }
}

int main(void) {
  // Each launch still copies the struct, and attaches its two pointers.
  // CHECK: members: 10{{[0-9][0-9]}} up, 20{{[0-9][0-9]}} down
  COUNT("members", members((struct Fields){A, B}, N));
  // CHECK: array not kept; failed check: attachment
  // CHECK: present struct: 100{{[0-9][0-9]}} up, 10000 down
  COUNT("present struct", struct Fields s; s.in = A; s.out = B;
        PRAGMA(omp target data map(to: s)) through_present_struct(&s, N));
  // CHECK: redirected: 110{{[0-9][0-9]}} up, 1000 down
  COUNT("redirected", redirected((struct Fields){A, B}, N));
}
