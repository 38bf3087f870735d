// Code for a GPU is not changed, even if forced.
//
// DEFINE: %{target} =
// DEFINE: %{flags} = --target=%{target} -nogpulib -O3 -Rpass-missed=ferrite -S -emit-llvm %s
// DEFINE: %{check} = clang %{flags} -o %t.plain.ll \
// DEFINE:   && %ferrite %force %{flags} -o %t.ferrite.ll 2>&1 | FileCheck %s \
// DEFINE:   && diff %t.plain.ll %t.ferrite.ll
//
// REDEFINE: %{target} = nvptx64-nvidia-cuda
// RUN: %{check}
// REDEFINE: %{target} = amdgcn-amd-amdhsa
// RUN: %{check}

void scale(int n, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: the target is not a 64-bit CPU
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] *= 2;
}
