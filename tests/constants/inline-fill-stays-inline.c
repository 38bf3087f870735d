// The parts of a fill that must not call the library do not call it either.
//
// RUN: %ir -ffreestanding %s | FileCheck %s --implicit-check-not='@llvm.memset.p0'
// CHECK: alloca [4096 x i8]
// CHECK: @llvm.memset.inline

int pick(int i, int j, int x) {
  struct {
    int mode, unused[31], table[1024];
  } s;
  __builtin_memset_inline(&s, 0, sizeof s);
  s.table[i & 1023] = x;
  return s.table[j & 1023] + s.mode;
}
