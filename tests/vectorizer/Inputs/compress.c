long keep(long n, float *restrict out, const float *x) {
  long count = 0;
  for (long i = 0; i < n; i++)
    if (x[i] > 0) out[count++] = x[i];
  return count;
}

// Its counter wraps.
unsigned char ring(long n, unsigned char at, float *restrict out, const float *x) {
  for (long i = 0; i < n; i++)
    if (x[i] > 0) out[at++] = x[i];
  return at;
}
