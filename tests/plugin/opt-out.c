// The attribute keeps every pass from a function's code, wherever that ends up.
//
// DEFINE: %{flags} = -O3 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu --offload-host-only -c %s
// DEFINE: %{remarks} = %force -Rpass=ferrite -Rpass-missed=ferrite
// DEFINE: %{out} = '-DMARK=__attribute__((annotate("ferrite-disable")))'
// REQUIRES: x86_64
//
// RUN: %ferrite %{flags} %{remarks} %{out} -o %t.o 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not="nest optimized" --implicit-check-not="by constants"
// RUN: %ferrite %{flags} %force %{out} -o %t.o && clang %{flags} %{out} -o %t.plain.o && cmp %t.o %t.plain.o
// RUN: %ferrite %{flags} %{remarks} -DMARK= -o %t.o 2>&1 | FileCheck %s --check-prefix=IN
//
// A pass that is named alone sees it too.
// RUN: clang %{flags} %{out} -Xclang -disable-llvm-passes -emit-llvm -o - \
// RUN:   | %opt -passes='function(sroa),ferrite-loops' -pass-remarks-missed=ferrite -disable-output 2>&1 \
// RUN:   | grep -c "has the attribute"
//
// RUN: %ferrite -O3 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib %{out} %{remarks} -S %s -o %t.s 2>&1 \
// RUN:   | grep 'not forwarded: its function has the attribute'
//
// RUN: %ferrite %{flags} '-DMARK=__attribute__((annotate("no_ferrite")))' -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSPELT
// MISSPELT: warning: ferrite: 'no_ferrite' on '{{.*}}' is ignored; write 'ferrite-disable'

MARK static inline __attribute__((always_inline)) void inlined(int n, double a[n][n]) {
  // IN-DAG: :[[@LINE+2]]:{{.*}} loop nest optimized
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: its function has the attribute 'ferrite-disable'
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}

void caller(int n, double a[n][n]) { inlined(n, a); }

MARK void outlined(int n, double a[n][n]) {
#pragma omp parallel
  // IN-DAG: :[[@LINE+2]]:{{.*}} loop nest optimized
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} has the attribute
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = 1;
}

MARK static void upload(int n, double *restrict a, double *restrict b) {
  // IN-DAG: :[[@LINE+2]]:{{.*}} split: the issue
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not split: its function has the attribute
#pragma omp target enter data map(to : a[0 : n])
  for (int i = 0; i < n; i++) b[i] *= 3;
}

void uploader(int n, double *restrict a, double *restrict b) { upload(n, a, b); }

MARK static int lookup(int i) {
  int table[256] = {0};
  table[3] = 7, table[200] = 9;
  // IN-DAG: remark: {{.*}}1024 bytes{{.*}} became a constant global
  // CHECK-DAG: not forwarded: its function has the attribute
  return table[i & 255];
}

int looker(int i) { return lookup(i); }
