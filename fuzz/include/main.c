// Runs the case that the first argument names, so that a crash costs no other case its result.
// With a second, the floating-point exceptions that are errors trap, but for those in that set.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

// A case calls these around each run of its nest.
void clear_flags(void) { feclearexcept(FE_ALL_EXCEPT); }
void print_flags(void) { fprintf(stderr, "flags %d\n", fetestexcept(FE_ALL_EXCEPT)); }

int main(int count, char **arguments) {
  void (*entry)(void) = count > 1 ? (void (*)(void))dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
  if (!entry) {
    fputs("usage: <program> <name of a case> [exceptions that do not trap]\n", stderr);
    return 2;
  }
  // A case may end in abort().
  setvbuf(stdout, NULL, _IONBF, 0);
  if (count > 2) feenableexcept((FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) & ~atoi(arguments[2]));
  entry();
}
