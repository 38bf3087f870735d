// Where every nest is refused, at whatever stage, the object file is the same byte for byte.
//
// RUN: clang -O3 -g -march=native -c %s -o %t.plain.o
// RUN: %ferrite -O3 -g -march=native -Rpass-missed=ferrite -c %s -o %t.ferrite.o 2>&1 | FileCheck %s
// RUN: cmp %t.plain.o %t.ferrite.o

double unknown(double);

void undetected(int n, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = unknown(a[i][j]);
}

void unmodelled(int n, double ***a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: an array's address
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j][0] *= 2;
}

void unprofitable(int n, double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it is already good
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += b[i][j];
}

void small(double a[100][96]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: its loops are too short
  for (int j = 1; j < 96; j++)
    for (int i = 0; i < 100; i++) a[i][j] /= a[i][j - 1];
}
