; On amdgcn a stack address has 32 bits and a table's has 64, so an index that may wrap is cut.
;
; RUN: %alone %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}} @may_wrap(
; CHECK: trunc i64 {{.*}} to i32
; CHECK: load i32, ptr addrspace(4)
define i32 @may_wrap(i64 %index) {
  %slot = alloca [4 x i32], addrspace(5)
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %slot
  %element = getelementptr i32, ptr addrspace(5) %slot, i64 %index
  %value = load i32, ptr addrspace(5) %element
  ret i32 %value
}

; CHECK-LABEL: define {{.*}} @in_bounds(
; CHECK-NOT: trunc
; CHECK: load i32, ptr addrspace(4)
define i32 @in_bounds(i64 %index) {
  %slot = alloca [4 x i32], addrspace(5)
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %slot
  %element = getelementptr inbounds i32, ptr addrspace(5) %slot, i64 %index
  %value = load i32, ptr addrspace(5) %element
  ret i32 %value
}
