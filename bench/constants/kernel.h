// Each program defines `kernel`. For a GPU that is all; for the host, this times it.
#if defined(__CUDA__)
// Each thread of ../gpu/constants.cu calls it.
#define KERNEL static inline __attribute__((always_inline))
#elif defined(__AMDGCN__) || defined(__NVPTX__)
#define KERNEL __attribute__((device_kernel))
#else
#include <stdio.h>
#include <time.h>

#define KERNEL __attribute__((noinline))

KERNEL void kernel(unsigned *out, const unsigned *in, long count);

// Prints the best time for rows of 256 elements, and a hash of the results.
int main(void) {
  enum { ROW = 256, COUNT = 4096 * ROW };
  static unsigned in[COUNT], out[COUNT];
  for (unsigned i = 0; i < COUNT; i++)
    in[i] = i * 2654435761u >> 12;
  volatile long row = ROW;
  double best = 1e9;
  for (int round = 0; round < 10; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long first = 0; first < COUNT; first += ROW)
      kernel(out + first, in + first, row);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    best = seconds < best ? seconds : best;
  }
  unsigned long hash = 0;
  for (long i = 0; i < COUNT; i++)
    hash = hash * 1099511628211u + out[i];
  printf("%.9f %lx\n", best, hash);
}
#endif
