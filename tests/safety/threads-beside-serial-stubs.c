// A program that is compiled without OpenMP may define its functions itself.
//
// RUN: %ferrite -O3 -mllvm -ferrite-threads -Rpass=ferrite -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: clang %libomp %t.o -o %t
// RUN: env OMP_NUM_THREADS=2 %t

int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }

enum { N = 300 };
int a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void product(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}shared among threads
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = b[i / N][i % N] = 1;
  product();
  for (int i = 0; i < N * N; i++)
    if (c[i / N][i % N] != N) return 1;
}
