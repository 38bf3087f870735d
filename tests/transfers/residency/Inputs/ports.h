// Arrays, kernels and a count of the copies, for the tests of residency.

#include "check.h"
#include "scheduler.h"

#include <omp.h>
#include <string.h>

#define HELPER static __attribute__((noinline, optnone, unused))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#ifndef N
#define N 1000
#endif

// Each has 2 * N elements.
static double *A, *B, *C;

// A kernel over n elements, with these clauses.
#define EACH(...) PRAGMA(omp target __VA_ARGS__) for (long i = 0; i < n; i++)

#ifdef __cplusplus
extern "C"
#endif
void __tgt_set_info_flag(uint32_t);

static FILE *log_file;
static int real_stderr;

HELPER void begin_count(void) {
  double **arrays[] = {&A, &B, &C};
  for (int i = 0; i < 3; i++) {
    if (!*arrays[i]) *arrays[i] = (double *)allocate_fenced(2 * N * sizeof(double), FENCE_BEFORE);
    fill(*arrays[i], 2 * N);
  }
  log_file = tmpfile();
  real_stderr = dup(STDERR_FILENO);
  dup2(fileno(log_file), STDERR_FILENO);
  __tgt_set_info_flag(32);
}

HELPER void show_array(const char *name, const double *array) {
  show(name, array, 2 * N * sizeof *array);
  for (int device = 0; device < omp_get_num_devices(); device++)
    for (long i = 0; i < 2 * N; i += N / 4)
      if (omp_target_is_present(array + i, device)) printf("%s[%ld] is on device %d\n", name, i, device);
}

HELPER void end_count(const char *label) {
  __tgt_set_info_flag(0);
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  rewind(log_file);
  long copied[2] = {0, 0};
  for (char line[1024]; fgets(line, sizeof line, log_file);)
    if (strstr(line, "Copying data"))
      copied[!strstr(line, "host to device")] += atol(strstr(line, "Size=") + 5);
    else
      fputs(line, stderr);
  fclose(log_file);
  fprintf(stderr, "%s: %ld up, %ld down\n", label, copied[0] / 8, copied[1] / 8);
  show_array("A", A), show_array("B", B), show_array("C", C);
}

// Runs the statements on new values, and prints all that they leave behind. The number of doubles
// that they copy goes to stderr.
#define COUNT(label, ...)                                                                          \
  do {                                                                                             \
    begin_count();                                                                                 \
    __VA_ARGS__;                                                                                   \
    end_count(label);                                                                              \
  } while (0)
