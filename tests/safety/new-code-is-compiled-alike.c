// New code lies in its function's section. A helper of the runtime is hardened as its callers are, but
// uses no instruction set that one of them lacks.
//
// REQUIRES: x86_64
// RUN: %ferrite -O2 -mfunction-return=thunk-extern -mretpoline -mno-red-zone -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: %ferrite -O2 -Werror -Wframe-larger-than=64 -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=HELPER < %t.ll

#define COLUMNS for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)

static inline void sum(int n, long a[n][n], long *x) { COLUMNS x[j] += a[i][j]; }

// CHECK-DAG: define internal {{.*}}@own.ferrite({{.*}} section ".fast"
__attribute__((section(".fast"))) void own(int n, long a[n][n], long *x) { COLUMNS x[j] ^= a[i][j]; }

// CHECK-DAG: define internal {{.*}}@inlines.ferrite({{.*}} section ".fast"
__attribute__((section(".fast"))) void inlines(int n, long a[n][n], long *x) { sum(n, a, x); }

// CHECK-DAG: define internal {{.*}}@narrow.ferrite({{.*}}) unnamed_addr #{{[0-9]+}} {
void narrow(int n, long **to, long **from) { COLUMNS to[i][j] += from[i][j]; }

__attribute__((target("avx2"))) void wide(int n, long **to, long **from) {
  COLUMNS to[i][j] -= from[i][j];
}

// HELPER: define internal {{.*}}@ferrite.rows_apart({{.*}} #[[OWN:[0-9]+]]
// HELPER: attributes #[[OWN]] = { fn_ret_thunk_extern {{.*}}noredzone
// HELPER-NOT: avx
// HELPER-SAME: +retpoline-indirect-calls
