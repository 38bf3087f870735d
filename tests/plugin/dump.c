// -ferrite-dump prints each new nest as pseudo-C, and changes nothing.
//
// RUN: %ferrite -O3 -g -mllvm -ferrite-dump -c %s -o %t.dumped.o 2>&1 | FileCheck %s
// RUN: %ferrite -O3 -g -c %s -o %t.o 2>&1 | count 0
// RUN: cmp %t.o %t.dumped.o

// CHECK: // The new nest in columns:[[@LINE+8]]
// CHECK: if (!check("overlap (b, a)")) goto original;
// CHECK: for (c0 = 0; c0 <= rows - 1; c0 += 1) {
// CHECK-NEXT: for (c1 = 0; c1 <= 999; c1 += 1) {
// CHECK-NEXT: a[4000*c0 + 4*c1] = (b[4000*c0 + 4*c1] + c1) * scale; // S0
// CHECK-NEXT: }
// CHECK-NEXT: }
void columns(int rows, int a[][1000], int b[][1000], int scale) {
  for (int j = 0; j < 1000; j++)
    for (int i = 0; i < rows; i++) a[i][j] = (b[i][j] + j) * scale;
}

// CHECK: // The new nest in product:[[@LINE+4]]
// CHECK: buffer[{{.*}}] = b[{{.*}}]; // pack
// CHECK: tile[[AT:\[c[0-9]+\]\[c[0-9]+\]]] = fmuladd(buffer[{{.*}}], buffer[{{.*}}], tile[[AT]]); // S0 in {{[0-9]+x[0-9]+}} registers
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

// CHECK: // The new nest in powers:
// CHECK: = fmuladd({{.*}}, ..., ...); // S0
void powers(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double x = a[i][j];
      x = x * x + x, x = x * x + x, x = x * x + x, x = x * x + x, x = x * x + x, x = x * x + x;
      a[i][j] = x;
    }
}

// CHECK-NOT: The new nest
void untouched(int n, double *a) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}
