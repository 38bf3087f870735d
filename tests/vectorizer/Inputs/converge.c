// A divergent inner loop, which LLVM leaves scalar.
void converge(int n, float *y) {
  for (int i = 0; i < n; i++) {
    float r = y[i];
    while (r * r - y[i] > 1e-3f) r = 0.5f * (r + y[i] / r);
    y[i] = r;
  }
}
