// An issue rises over at most eight others, so the new code grows linearly with their number.
//
// RUN: %ferrite %host %s -o %t.ll 2>&1 | FileCheck %s
// RUN: grep 'call.*@ferrite.issue' %t.ll | count 9
// CHECK: upload split: the issue rises over 1 loop

#define ONE(k) { double *row = a + (k) * n; _Pragma("omp target update to(row[0:n])") }
#define FIVE(k) ONE(k) ONE(k + 1) ONE(k + 2) ONE(k + 3) ONE(k + 4)

void many(double *a, double *b, long n) {
  for (long i = 0; i < n; i++) b[i] += 3;
  FIVE(0) FIVE(5) FIVE(10) FIVE(15)
}
