// Nests that need the runtime's helpers. They need no header, so they compile for any target.

void rows(int n, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

void planes(int n, int m, double c[restrict n][m][m], double *a) {
  for (int p = 0; p < n; p++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) c[p][i][j] *= a[p];
}
