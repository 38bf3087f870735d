// Code for kernels, firmware and small back ends compiles as it does without the plugin.
//
// REQUIRES: x86_64
// DEFINE: %{compile} = %ferrite -O2 -Rpass=ferrite -Rpass-missed=ferrite -S %s -o %t.s
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: FileCheck %s --check-prefix=SCRATCH < %t.s
// RUN: %{compile} -mno-sse 2>&1 | FileCheck %s --check-prefix=REGISTERS
// RUN: %{compile} -mgeneral-regs-only 2>&1 | FileCheck %s --check-prefix=REGISTERS
// RUN: %{compile} -fsplit-stack 2>&1 | FileCheck %s --check-prefix=REGISTERS
// RUN: %if compiles-aarch64 %{ %{compile} %aarch64 -mgeneral-regs-only 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REGISTERS %}
// RUN: %{compile} --target=bpf -emit-llvm 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %{compile} -mcmodel=kernel -fno-pic 2>&1 | FileCheck %s --check-prefix=KERNEL
// RUN: not grep -E 'scratch|errno' %t.s

void add(int n, long **to, long **from) {
  // PLAIN: :[[@LINE+3]]:{{.*}} nest optimized
  // REGISTERS: :[[@LINE+2]]:{{.*}} not optimized: the function may not use the vector registers
  // UNKNOWN: :[[@LINE+1]]:{{.*}} not optimized: the target is not a 64-bit CPU that Ferrite knows
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

// SCRATCH: __ferrite_scratch
void product(int n, int c[n][n], int a[n][n], int b[n][n]) {
  // KERNEL: :[[@LINE+1]]:{{.*}} nest optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
