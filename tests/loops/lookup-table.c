// A subscript on data blocks nothing if its array is only read. Where a store might reach that array, the
// program checks the range that a narrow subscript can have.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native
// RUN: env OMP_NUM_THREADS=3 %same %s %force -Xclang -mllvm -Xclang -ferrite-threads %libomp \
// RUN:   | FileCheck %s --check-prefix=THREADS

#define CAPACITY (300 * 300)
#include "Inputs/arrays.h"

#define COLUMNS for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)

NOINLINE void wide(int n, double out[restrict n][n], int keys[n][n], const double *table) {
  // CHECK: :[[@LINE+2]]:{{.*}} optimized: loops interchanged
  // THREADS: :[[@LINE+1]]:{{.*}} shared among threads
  COLUMNS out[i][j] += table[keys[i][j]];
}

NOINLINE void narrow(int n, double out[n][n], signed char keys[n][n], const double *table) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops interchanged
  COLUMNS out[i][j] += table[keys[i][j]];
}

NOINLINE void unbounded(int n, double out[n][n], int keys[n][n], const double *table) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  COLUMNS out[i][j] += table[keys[i][j]];
}

int main(void) {
  static int keys[CAPACITY];
  static signed char bytes[CAPACITY];
  fill(keys, CAPACITY);
  fill(bytes, CAPACITY);
  double *after = C;
  // CHECK: ferrite: wide:{{[0-9]+}}: optimized version ran
  COMPARE(wide(opaque(300), B, (void *)keys, after + 1000));
  // CHECK-NEXT: ferrite: narrow:{{[0-9]+}}: optimized version ran
  COMPARE(narrow(opaque(300), B, (void *)bytes, after + 128));
  // The table's first entry is the last element of the output.
  // CHECK-NEXT: ferrite: narrow:{{[0-9]+}}: original {{.*}}overlap
  COMPARE(narrow(opaque(300), B, (void *)bytes, after + 127));
  COMPARE(unbounded(opaque(300), B, (void *)keys, after));
}
