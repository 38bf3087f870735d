// A handler that a print runs may leave the function with no cleanup. A private array would then
// stay mapped, and the next variable in its place would get its values.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf back;

static void on_broken_pipe(int number) { siglongjmp(back, 1); }

NOINLINE void steps(FILE *log, long n, double first) {
  double a[N] = {first};
  for (int step = 0; step < 5; step++) {
    EACH(map(tofrom: a)) a[i] += 1;
    fputs("step\n", log);
  }
  printf("%g\n", a[0]);
}

int main(void) {
  int ends[2];
  if (pipe(ends) != 0) return 1;
  close(ends[0]);
  FILE *broken = fdopen(ends[1], "w"), *log = tmpfile();
  setvbuf(broken, NULL, _IONBF, 0);
  // CHECK: no handler: 1000 up
  COUNT("no handler", steps(log, opaque(N), 1));
  signal(SIGPIPE, on_broken_pipe);
  // CHECK: handler: 6000 up
  COUNT("handler", if (!sigsetjmp(back, 1)) steps(broken, opaque(N), 2); steps(log, opaque(N), 3));
}
