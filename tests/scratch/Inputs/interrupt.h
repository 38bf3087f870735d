// Runs a function in a signal handler while a nest holds its scratch memory.
#include "check.h"
#include <signal.h>

#define EACH(i, n) for (int i = 0; i < n; i++)

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  EACH(i, n) EACH(j, n) {
    double sum = 0;
    EACH(k, n) sum += a[i][k] * b[k][j];
    c[i][j] = sum;
  }
}

enum { OUTER = 64, OUTER_BYTES = OUTER * OUTER * sizeof(double) };
static double inputs[2][300 * 300], (*guarded)[OUTER];
static void (*interruption)(void);

static void on_fault(int signal) {
  interruption();
  mprotect(guarded, OUTER_BYTES, PROT_READ | PROT_WRITE);
}

// The outer product faults when it first stores a result.
__attribute__((optnone, unused)) static void interrupt(void (*function)(void)) {
  if (!guarded) guarded = allocate_fenced(OUTER_BYTES, FENCE_BEFORE), fill(*inputs, 2 * 300 * 300);
  interruption = function;
  signal(SIGSEGV, on_fault);
  mprotect(guarded, OUTER_BYTES, PROT_NONE);
  product(OUTER, guarded, (void *)inputs[0], (void *)inputs[1]);
  show("outer", guarded, OUTER_BYTES);
}

// Of the whole process, in KiB.
__attribute__((optnone, unused)) static long address_space(void) {
  long pages = 0;
  FILE *sizes = fopen("/proc/self/statm", "r");
  fscanf(sizes, "%ld", &pages), fclose(sizes);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}
