// What the first ports share. Each defines `run`, and maps every array at every kernel. With
// BY_HAND, it also has the directives that a careful programmer would add.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef BY_HAND
#define HAND(...) PRAGMA(omp target __VA_ARGS__)
#else
#define HAND(...)
#endif

// Allocates, computes and frees. `scale` is 1, but the compiler cannot know. Returns a hash.
__attribute__((noinline)) uint64_t run(long scale);

static double value_at(long index) { return (double)(index * 7919 % 1009) / 1009; }

static uint64_t hashed(const double *values, long count) {
  uint64_t hash = 1;
  for (long i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    hash = ((hash ^ bits) * 1099511628211u) + (hash >> 31);
  }
  return hash;
}

// Prints the time of all of `run`, so no late download goes uncounted, and its hash.
int main(int count, char **arguments) {
  // This loads the device's image, and starts its threads.
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 2; i++)
    ;
  double start = omp_get_wtime();
  uint64_t hash = run(count > 1 ? atol(arguments[1]) : 1);
  printf("%.9f %016llx\n", omp_get_wtime() - start, (unsigned long long)hash);
}
