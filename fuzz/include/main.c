// Runs the case that the argument names, so that a crash costs no other case its result.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  void (*entry)(void) = count == 2 ? (void (*)(void))dlsym(RTLD_DEFAULT, arguments[1]) : NULL;
  if (!entry) {
    fputs("usage: <program> <name of a case>\n", stderr);
    return 2;
  }
  // A case may end in abort().
  setvbuf(stdout, NULL, _IONBF, 0);
  entry();
}
