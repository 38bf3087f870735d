// A matrix product, written the obvious way. Usage: demo [size]
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void multiply(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

static void *random_matrix(int rows, int columns) {
  size_t count = (size_t)rows * columns;
  double *matrix = malloc(count * sizeof *matrix);
  if (!matrix) {
    perror("demo");
    exit(1);
  }
  for (size_t i = 0; i < count; i++)
    matrix[i] = (double)rand() / RAND_MAX - 0.5;
  return matrix;
}

static uint64_t hash(const void *data, size_t size) {
  const unsigned char *bytes = data;
  uint64_t result = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    result = (result ^ bytes[i]) * 1099511628211u;
  return result;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1003;
  if (n < 1) {
    fprintf(stderr, "usage: %s [size]\n", argv[0]);
    return 1;
  }
  int m = n + 4, p = n + 6;
  void *a = random_matrix(n, p), *b = random_matrix(p, m), *c = random_matrix(n, m);

  double start = now();
  multiply(n, m, p, c, a, b);
  double seconds = now() - start;

  printf("%.6f s, hash %016llx\n", seconds, (unsigned long long)hash(c, sizeof(double[n][m])));
  free(a);
  free(b);
  free(c);
}
