// All modules of a CUDA image share its constant bank, and another may fill it. So no table goes there,
// however small. The program's own constants stay.
//
// RUN: %ferrite -O2 %nvptx -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=.local --implicit-check-not='{{[.]const }}'
// RUN: clang -O2 %nvptx -S %s -o - | FileCheck %s --check-prefix=PLAIN
// PLAIN: __local_depot

// CHECK: .const .align 4 .b8 own[16]
__attribute__((address_space(4))) const int own[4] = {1, 2, 3, 4};

#define LOOK_UP(name, length)                                                                      \
  int name(unsigned i) {                                                                           \
    int table[length] = {0};                                                                       \
    table[7] = length;                                                                             \
    return table[i];                                                                               \
  }

// CHECK-LABEL: .func {{.*}} small(
// CHECK: ld.global
LOOK_UP(small, 16)
// CHECK-LABEL: .func {{.*}} larger_than_the_bank(
// CHECK: ld.global
LOOK_UP(larger_than_the_bank, 20000)
