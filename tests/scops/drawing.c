// dot-ferrite-scops writes a graph for each function: SCoPs are framed, and refusals have their reason.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o input.ll
// RUN: %opt -passes='function(sroa,dot-ferrite-scops)' -disable-output input.ll 2>&1 | FileCheck %s --check-prefix=SAYS
// RUN: FileCheck %s < ferrite-scops.two.dot
// SAYS: Writing 'ferrite-scops.two.dot'
//
// RUN: rm ferrite-scops.two.dot && mkdir ferrite-scops.two.dot
// RUN: %opt -passes=dot-ferrite-scops -disable-output input.ll 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: warning: ferrite: cannot write 'ferrite-scops.two.dot'

void unknown(void);

// CHECK: digraph "two" {
// CHECK: b0 [label="entry:\l
// CHECK: b0 -> [[FIRST:b[0-9]+]]
// CHECK: [label="No SCoP: it calls 'unknown', whose effects are not modelled\l
// CHECK: subgraph cluster_0 { label="SCoP in two"; {{.*}} [[FIRST]];
// CHECK-NOT: subgraph
void two(int n, double *a) {
  for (int i = 0; i < n; i++) a[i] = 0;
  for (int i = 0; i < n; i++) unknown();
}
