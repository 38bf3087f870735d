// It changes nothing that its caller can see, and so may be declared pure.
double pure_sum(const double *a, long n) {
  double sum = 0;
#pragma omp target map(to: a[0:n]) map(tofrom: sum)
  for (long i = 0; i < n; i++) sum += a[i];
  return sum;
}
