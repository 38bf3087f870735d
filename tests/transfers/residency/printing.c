// A print needs only what it is given, unless its stream or its format could reach an array.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define STEP EACH(map(tofrom: a[0:n])) a[i] = a[i] * 0.5 + i

NOINLINE void to_a_file(double *a, long n) {
  FILE *file = fopen("/dev/null", "w");
  for (int step = 0; step < 10; step++) {
    STEP;
    fprintf(file, "%d\n", step);
    if (step == 4) fwrite(a, sizeof *a, n, stdout);
  }
  fclose(file);
}

NOINLINE void note(FILE *file, int step) { fprintf(file, "%d", step); }

NOINLINE void to_any_stream(double *a, long n, FILE *file) {
  setvbuf(file, NULL, _IONBF, 0);
  for (int step = 0; step < 10; step++) {
    STEP;
    note(file, step);
  }
  fclose(file);
}

NOINLINE void note_if(long wanted, FILE *file) {
  if (wanted) fputc('.', file);
}

// No test may look at a stream that the program leaves alone.
NOINLINE void never_prints(double *a, long n, FILE *file, long wanted) {
  for (int step = 0; step < 10; step++) {
    STEP;
    for (long i = 0; i < n; i++)
      if (a[i] == -1e9) fputc('.', file);
    STEP;
    note_if(wanted, file);
  }
}

NOINLINE void counts(double *a, long n) {
  for (int step = 0; step < 10; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} the host needs them back before a call of 'printf' (line [[@LINE+2]])
    STEP;
    printf("%d%hhn\n", step, (signed char *)a + 6);
  }
}

NOINLINE void snapshots(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    int noise = rand() % 8;
    EACH(map(tofrom: a[0:n], b[0:n])) a[i] += b[i]++ + noise;
    if (step % 5 == 1) {
      char name[32];
      snprintf(name, sizeof name, "/dev/null%.*s", step, "");
      FILE *file = fopen(name, "w");
      for (long i = 0; i < n; i++) fprintf(file, "%g\n", a[i]);
      fclose(file);
    }
  }
}

NOINLINE void formats_into(double *a, long n, size_t limit) {
  for (int step = 0; step < 10; step++) {
    STEP;
    if (step == 4) snprintf((char *)a, limit, "%d", step);
  }
}

// The section spans the stream's buffer, which the kernel leaves alone.
NOINLINE void buffers_in(double *a, long n) {
  FILE *file = fopen("/dev/null", "w");
  setvbuf(file, (char *)(a + n), _IOFBF, 256);
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:2 * n])) a[i] += 1;
    fprintf(file, "%d\n", step);
  }
  fclose(file);
}

int main(void) {
  // CHECK: snapshots: 2000 up, 4000 down
  COUNT("snapshots", snapshots(A, B, N));
  // CHECK: formats: 1002 up, 1002 down
  COUNT("formats", formats_into(A, N, opaque(16)));
  // CHECK: no limit: 2000 up, 2000 down
  COUNT("no limit", formats_into(A, N, opaque(SIZE_MAX)));
  // CHECK: to a file: 1000 up, 2000 down
  COUNT("to a file", to_a_file(A, N));
  // CHECK: to the caller's file: 1000 up, 1000 down
  COUNT("to the caller's file", to_any_stream(A, N, tmpfile()));
  // CHECK: to the array: 10000 up, 10000 down
  COUNT("to the array", to_any_stream(A, N, fmemopen(A, 64, "r+")));
  COUNT("never prints", never_prints(A, N, (FILE *)opaque(8), opaque(0)));
  // CHECK: buffers: 20000 up, 20000 down
  COUNT("buffers", buffers_in(A, N));
  // CHECK: counts: 10000 up, 10000 down
  COUNT("counts", counts(A, N));
}
