// A download also writes the attached pointers of its mapping that lie outside its section.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

struct Record {
  double *data;
  double cells[N];
};

NOINLINE void download(struct Record *record, double **slot, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split: {{.*}}the wait sinks over 1 loop, and stops at a store
#pragma omp target update from(record->cells)
  work(b, n);
  *slot = b;
}

int main(void) {
  static struct Record record;
  double *elsewhere;
  reset();
  record.data = A;
#pragma omp target enter data map(to: record)
#pragma omp target enter data map(to: record.data[0:N])
  // CHECK: ferrite: download:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  hold_copy_until_change(&B[N - 1]), download(&record, &elsewhere, B, N);
  // CHECK: download:{{.*}} transfer issued
  hold_copy_until_wait(), download(&record, &record.data, B, N);
  printf("%d %d\n", elsewhere == B, record.data == B);
}
