// An upload with work to overlap. It needs no header, so it compiles for any target.

void upload(double *restrict a, double *restrict b, long n) {
#pragma omp target enter data map(to: a[0:n])
  for (long i = 0; i < n; i++) b[i] += 3;
#pragma omp target
  a[0] += 1;
}
