// New code with buffers needs no `malloc`, no `errno` and no `memset`.
//
// REQUIRES: x86_64
// RUN: %same %s -nostdlib -static -fno-stack-protector | FileCheck %s
// RUN: llvm-nm %t.ferrite | FileCheck %s --check-prefix=KEPT
//
// CHECK: nest optimized: {{.*}}packed
// CHECK: nest optimized: loops interchanged
// KEPT: product.ferrite

enum { N = 100 };
double a[N][N], b[N][N], c[N][N];
__attribute__((noinline)) void product(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
}
__attribute__((noinline)) void clear(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i][j] = 0;
}
__attribute__((force_align_arg_pointer)) void _start(void) {
  long r;
  product();
  __asm__ volatile("syscall" : "=a"(r) : "a"(1), "D"(1), "S"("ok\n"), "d"(3) : "rcx", "r11", "memory");
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
}
