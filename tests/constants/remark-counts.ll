; Remarks count the loads that were replaced and blocked. A small slot gets none for what blocks it.
;
; RUN: %alone %s -pass-remarks=ferrite -pass-remarks-missed=ferrite -disable-output 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=escapes

; CHECK: 1 load of {{.*}}64 bytes{{.*}} replaced by constants
; CHECK: may overwrite what 2 loads read
define i32 @one_known_two_blocked(i64 %i) {
  %s = alloca [16 x i32]
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 64, i1 false)
  %index = and i64 %i, 7
  %p = getelementptr inbounds i32, ptr %s, i64 %index
  store i32 9, ptr %p
  %seventh = getelementptr i32, ptr %s, i64 7
  %eighth = getelementptr i32, ptr %s, i64 8
  %a = load i32, ptr %s
  %b = load i32, ptr %seventh
  %c = load i32, ptr %eighth
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

define i32 @small_slot_escapes() {
  %s = alloca [15 x i32]
  store i32 1, ptr %s
  call void @keep(ptr %s)
  %a = load i32, ptr %s
  ret i32 %a
}

declare void @keep(ptr)
