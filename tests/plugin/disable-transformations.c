// Each name in -ferrite-disable removes its transformation, and what remains is still right.
//
// RUN: %same %s | FileCheck %s --check-prefix=ALL
// RUN: %same %s %disable=fission | FileCheck %s --implicit-check-not="loops split"
// RUN: %same %s %disable=interchange | FileCheck %s --implicit-check-not="loops interchanged"
// RUN: %same %s %disable=tiling | FileCheck %s --implicit-check-not="loops tiled"
// RUN: %same %s %disable=expansion | FileCheck %s --implicit-check-not="scalars expanded"
// RUN: %same %s %disable=kernels | FileCheck %s --implicit-check-not="register kernel"
// RUN: %same %s %disable=packing | FileCheck %s --implicit-check-not=packed
// RUN: %same %s %disable=kernels,tiling \
// RUN:   | FileCheck %s --implicit-check-not="register kernel" --implicit-check-not="loops tiled"

#include "check.h"

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // ALL-DAG: scalars expanded, loops split, {{.*}} register kernel with 2 packed operands
  // CHECK: :[[@LINE+1]]:3: remark: loop nest
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] += sum;
    }
}

NOINLINE void columns(int n, double c[n][n], double a[n][n]) {
  // ALL-DAG: :[[@LINE+1]]:{{.*}} loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i][j] += a[i][j];
}

NOINLINE void transpose(int n, double c[n][n], double a[n][n]) {
  // ALL-DAG: :[[@LINE+1]]:{{.*}} loops tiled
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}

int main(void) {
  enum { N = 371 };
  static double a[N * N], b[N * N], c[N * N];
  fill(a, N * N), fill(b, N * N);
  product(67, (void *)c, (void *)a, (void *)b);
  columns(N, (void *)c, (void *)a), transpose(N, (void *)c, (void *)a);
  show("c", c, sizeof c);
}
