// On processors with slow gathers, those that LLVM's vectorizer makes become loads and stores.
//
// REQUIRES: x86_64
// DEFINE: %{flags} = -march=x86-64-v4 -mprefer-vector-width=512 %disable=scops,vectorizer
// DEFINE: %{ir} = %ferrite -O3 %{flags} -I %S/../support -S -emit-llvm %s -o -
// RUN: %if avx512f %{ %same %s %{flags} -mtune=znver4 | FileCheck %s %}
// RUN: %if avx512f %{ %same %s %{flags} -mtune=znver5 -ffp-contract=fast | FileCheck %s %}
// RUN: %{ir} -mtune=znver4 | FileCheck %s --check-prefix=IR
// RUN: %{ir} -mtune=icelake-server | FileCheck %s --check-prefix=KEPT
// RUN: %{ir} -mtune=znver4 %disable=gathers | FileCheck %s --check-prefix=KEPT
// KEPT-LABEL: @fields(
// KEPT: masked.gather
// KEPT-LABEL: @look_up(

#include "../loops/Inputs/arrays.h"

// IR-LABEL: @fields(
// IR-NOT: {{masked.gather|masked.scatter|extractelement <[0-9]+ x (ptr|i64)>}}
NOINLINE void fields(int n, double y[restrict][13], const double x[restrict][11]) {
  // CHECK: :[[@LINE+1]]:{{.*}} gathers and scatters of LLVM's vector loop scalarized
  for (int i = 0; i < n; i++) y[i][2] = x[i][0] * x[i][1] + x[i][4] / (1 + x[i][9] * x[i][9]);
}

// One gather gives the subscripts of the next, and that gives what is scattered.
// IR-LABEL: @look_up(
// IR-NOT: masked.{{gather|scatter}}
NOINLINE void look_up(int n, double *restrict y, const double *restrict x, const int *restrict at) {
  // CHECK: :[[@LINE+2]]:{{.*}} scalarized
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) y[i * 9] = x[at[at[i]]];
}

// Of lanes with one address, the last wins.
// IR-LABEL: @collide(
// IR-NOT: masked.scatter
NOINLINE void collide(int n, double *restrict y, const double *restrict x, const int *restrict at) {
  // CHECK: :[[@LINE+1]]:{{.*}} scalarized
  for (int i = 0; i < n; i++) y[at[i] % 5] = 1 / (2 + x[i] * x[i]);
}

// Lanes that are off have wild subscripts.
// IR-LABEL: @guarded(
// IR: masked.gather
NOINLINE void guarded(int n, double *restrict y, const double *restrict x, const int *restrict at) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} scalarized
  for (int i = 0; i < n; i++)
    if (at[i] & 1) y[i] = 2 * x[at[i] + (~at[i] & 1) * 2000000000];
}

// These lanes would evict each other.
// IR-LABEL: @column(
// IR: masked.gather
void column(int n, double *restrict y, const double x[restrict][512]) {
  // CHECK: :[[@LINE+2]]:{{.*}} not scalarized: their stride is a multiple of 256 bytes
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) y[i] = 1 / x[i][3];
}

// IR-LABEL: @many_subscripts(
// IR: masked.gather
void many_subscripts(int n, double *restrict y, const double *restrict x, const int at[restrict][999]) {
#define FOUR(k) x[at[k][i]] + x[at[k + 1][i]] + x[at[k + 2][i]] + x[at[k + 3][i]]
  // CHECK: :[[@LINE+2]]:{{.*}} not scalarized: it has too many subscripts
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) y[i] = FOUR(0) + FOUR(4) + FOUR(8) + FOUR(12);
}

// IR-LABEL: @opted_out(
// IR: masked.gather
__attribute__((annotate("ferrite-disable"))) NOINLINE void
opted_out(int n, double *restrict y, const double *restrict x, const int *restrict at) {
  for (int i = 0; i < n; i++) y[i] = 2 * x[at[i]] + 1;
}

int main(void) {
  enum { N = 1003 };
  static int at[N];
  for (int i = 0; i < N; i += opaque(1)) at[i] = i * 37 % N;
  for (int n = 3; n <= N; n += 125) {
    COMPARE(fields(n, A, B));
    COMPARE(look_up(n, A, B, at));
    COMPARE(collide(n, A, B, at));
    COMPARE(guarded(n, A, B, at));
    COMPARE(opted_out(n, A, B, at));
  }
}
