// LLVM 19 loads a device's images at the first construct. So the calling thread makes one before it
// asks what is present, or leaves a transfer to another thread.
//
// DEFINE: %{wrap} = -Wl,--wrap=omp_target_is_present,--wrap=__tgt_target_data_update_mapper
// DEFINE: %{flags} = %openmp %libomp -Wl,--allow-shlib-undefined %{wrap} %force %trace
// RUN: %same %s %{flags} -DKEEPS | FileCheck %s --check-prefixes=CHECK,KEEPS
// RUN: %same %s %{flags} | FileCheck %s --check-prefixes=CHECK,SPLITS
//
// CHECK-NOT: {{asked|issued}}
// CHECK: construct with 0 entries
// KEEPS: asked
// KEEPS: array kept
// SPLITS: transfer issued

#include <stdint.h>
#include <stdio.h>

void __real___tgt_target_data_update_mapper(void *, int64_t, int, void *, void *, void *, void *,
                                            void *, void *);
int __real_omp_target_is_present(const void *, int);

__attribute__((optnone)) void __wrap___tgt_target_data_update_mapper(
    void *location, int64_t device, int count, void *bases, void *pointers, void *sizes, void *types,
    void *names, void *mappers) {
  fprintf(stderr, "construct with %d entries\n", count);
  __real___tgt_target_data_update_mapper(location, device, count, bases, pointers, sizes, types,
                                         names, mappers);
}

int __wrap_omp_target_is_present(const void *address, int device) {
  fputs("asked\n", stderr);
  return __real_omp_target_is_present(address, device);
}

enum { N = 1000 };
double a[N], b[N];

int main(int count, char **arguments) {
#ifdef KEEPS
  for (int step = 0; step < 4 + count; step++)
#else
#pragma omp target enter data map(to: b)
#pragma omp target exit data map(from: b)
  for (int i = 0; i < N; i++) a[i] = i * count;
#endif
#pragma omp target map(tofrom: a)
    for (int i = 0; i < N; i++) a[i] += 1;
  printf("%g\n", a[3]);
}
