// What a kernel file needs from the driver, which is compiled on its own and without any plugin.
#ifndef FERRITE_BENCH_DRIVER_H
#define FERRITE_BENCH_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each kernel file defines this. It declares its arrays, then uses one of the TIME macros.
void benchmark(void);

#ifndef SCALE_PERCENT
#define SCALE_PERCENT 100
#endif

// A scaled size: as a constant, and as a value that is known only at run time.
#define CAPACITY(size) (((size) * SCALE_PERCENT + 99) / 100)
#define SIZE(size) opaque(CAPACITY(size))

// Returns its argument.
int opaque(int value);

// SIZE as a function, for Fortran.
int scaled(int size);

enum element { F64, F32, I32, I8 };

// The driver fills every array. It fills the outputs again before each run, and compares them
// afterwards.
void *new_input(enum element type, size_t rows, size_t columns);
void *new_output(enum element type, size_t rows, size_t columns);
void use_as_input(enum element type, void *data, size_t bytes);
void use_as_output(enum element type, void *data, size_t bytes);

// Makes a filled n-by-n matrix safe to factorize without pivoting. It takes n steps.
void make_diagonally_dominant(size_t n, double *matrix);

// Ends the current timed run, if any, and says whether another has begun.
bool next_run(void);

#define TIME(statement)                                                                            \
  while (next_run()) {                                                                             \
    statement;                                                                                     \
  }

// Times the kernel or, in the OpenBLAS configuration, the BLAS calls that do the same job.
#ifdef USE_BLAS
#include <cblas.h>
#define TIME_OR_BLAS(kernel, blas) TIME(blas)
// c = alpha * a * b + beta * c, for dense n-by-p and p-by-m operands.
#define GEMM(routine, n, m, p, alpha, a, b, beta, c)                                               \
  routine(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, m, p, alpha, a, p, b, m, beta, c, m)
#else
#define TIME_OR_BLAS(kernel, blas) TIME(kernel)
#endif

// Keeps one copy of the kernel, which knows nothing of its caller.
#define KERNEL __attribute__((noinline))

#ifdef __cplusplus
}
#endif

#endif
