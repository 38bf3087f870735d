// Buffers, host work and a comparison for the tests of transfers.

#include "check.h"
#include "scheduler.h"

#include <omp.h>

#define HELPER static __attribute__((noinline, optnone, unused))

// The fewest doubles that are issued without -ferrite-force.
enum { N = 1 << 17 };

// Each starts a page, and has room for 2 * N.
static double *A, *B, *C;

// One loop that changes every element.
static inline __attribute__((always_inline)) void work(double *x, long n) {
  for (long i = 0; i < n; i++) x[i] = x[i] * 0.5 + 1;
}

// The runtime offers no device to a program without a kernel.
__attribute__((noinline, optnone)) void any_kernel(void) {
#pragma omp target
  ;
}

HELPER void reset(void) {
  double **buffers[] = {&A, &B, &C};
  for (int i = 0; i < 3; i++) {
    if (!*buffers[i]) *buffers[i] = (double *)allocate_fenced(2 * N * sizeof(double), FENCE_BEFORE);
    fill(*buffers[i], N);
  }
}

// Maps N elements, and then gives the host other values.
HELPER void map(double *x) {
#pragma omp target enter data map(to: x[0:N])
  fill(x, N);
}

// The host cannot read a GPU's memory in place.
HELPER void show_on_device(const double *x, int device) {
  static double copy[N];
  int host = omp_get_initial_device();
  if (omp_target_memcpy(copy, omp_get_mapped_ptr(x, device), sizeof copy, 0, 0, host, device)) abort();
  show("", copy, sizeof copy);
}

// Shows N elements on the host and on each device that has them, and unmaps them.
HELPER void show_and_unmap(double *x) {
  show("host", x, N * sizeof *x);
  for (int device = 0; device < omp_get_num_devices(); device++)
    for (int count = 1; omp_target_is_present(x, device); count++) {
      printf("device %d, reference %d:", device, count);
      show_on_device(x, device);
#pragma omp target exit data map(release: x[0:N]) device(device)
    }
}

// Runs the statements on new values, and prints all that they leave behind.
#define COMPARE(...)                                                                               \
  do {                                                                                             \
    reset();                                                                                       \
    __VA_ARGS__;                                                                                   \
    show_and_unmap(A), show_and_unmap(B), show_and_unmap(C);                                       \
  } while (0)
