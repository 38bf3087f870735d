// Kernels that write `b`, and some that may write `a` too.

#define KERNEL(name, ...)                                                                          \
  void name(double *a, double *b, long n) {                                                        \
    for (int step = 0; step < 10; step++) {                                                        \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define MAPS map(to: a[0:n]) map(tofrom: b[0:n])
#define TARGET(...) PRAGMA(omp target __VA_ARGS__)
#define EACH for (long i = 0; i < n; i++)

#ifdef __AMDGCN__
#define INPUT(x) (x)++
#else
#define INPUT(x) (x)
#endif

#pragma omp declare target
void elsewhere(double *);
__attribute__((noinline)) static double *either(double *x, double *y, long i) { return i & 1 ? x : y; }
double *stash;
#pragma omp end declare target

KERNEL(combined, TARGET(teams distribute parallel for MAPS) EACH b[i] += a[i];)
KERNEL(nested, TARGET(MAPS) PRAGMA(omp parallel for) EACH b[i] += a[i];)
KERNEL(reduces, TARGET(teams distribute parallel for reduction(+: b[0:1]) MAPS) EACH b[0] += a[i];)
KERNEL(atomic, TARGET(parallel for MAPS) EACH { PRAGMA(omp atomic) b[i / 2] += a[i]; })
KERNEL(returned, TARGET(MAPS) EACH *either(a, b, i) += 1;)
KERNEL(shared, TARGET(MAPS) { double *p = a; PRAGMA(omp parallel for) EACH p[i] = b[i]++; })
KERNEL(external, TARGET(MAPS) elsewhere(b + (long)a[0]);)
KERNEL(number, TARGET(MAPS) *(double *)((long)a ^ n) = b[0]++;)
KERNEL(stashed, TARGET(MAPS) { *(double *volatile *)&stash = a; **(double *volatile *)&stash = b[0]++; })
KERNEL(one_device, TARGET(MAPS) EACH b[i] += INPUT(a[i]);)

union word { double *p; volatile int half[2]; };
KERNEL(halves, TARGET(MAPS) { union word x = {a}, y; y.half[0] = x.half[0], y.half[1] = x.half[1]; *y.p = b[0]++; })
