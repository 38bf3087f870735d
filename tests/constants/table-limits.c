// A table has at most 256 KiB, and on a GPU it cannot hold addresses.
//
// RUN: %ir %s | FileCheck %s --check-prefixes=CHECK,HOST
// RUN: %ir %nvptx %s | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: %ir %amdgcn %s | FileCheck %s --check-prefixes=CHECK,GPU

// HOST-LABEL: @largest(
// HOST-NOT: = alloca
char largest(unsigned i) {
  char table[256 << 10] = {0};
  table[7] = 1;
  return table[i];
}

// CHECK-LABEL: @too_large(
// CHECK: alloca
char too_large(unsigned i) {
  char table[(256 << 10) + 1] = {0};
  table[7] = 1;
  return table[i];
}

int a, b;

// CHECK-LABEL: @addresses(
// HOST-NOT: = alloca
// GPU: alloca
int *addresses(unsigned i) {
  int *table[64] = {0};
  table[3] = &a, table[9] = &b;
  return table[i];
}
