// Past 16 KiB of tables in one CUDA module, the rest go into global memory.
//
// RUN: %ir %nvptx %s | FileCheck %s --implicit-check-not=alloca
// RUN: %ferrite -O2 %nvptx -S %s -o - | FileCheck %s --check-prefix=PTX --implicit-check-not=.local

#define LOOK_UP(name, value)                                                                       \
  int name(unsigned i) {                                                                           \
    int table[2500] = {0};                                                                         \
    table[7] = value;                                                                              \
    return table[i];                                                                               \
  }

// CHECK: private unnamed_addr addrspace(4) constant
// PTX: ld.const
LOOK_UP(fits, 1)
// CHECK: private unnamed_addr addrspace(1) constant
// PTX: ld.global
LOOK_UP(overflows, 2)
