; Undefined lanes, aggregates and scalable vectors.
;
; RUN: %alone %s | FileCheck %s

; CHECK-LABEL: @undefined_lane(
; CHECK-NOT: ret i32 undef
define i32 @undefined_lane(i1 %which) {
  %slot = alloca [32 x <2 x i32>]
  br i1 %which, label %partial, label %whole
whole:
  store <2 x i32> <i32 1, i32 0>, ptr %slot
  br label %join
partial:
  store <2 x i32> <i32 1, i32 undef>, ptr %slot
  br label %join
join:
  %both = load <2 x i32>, ptr %slot
  %second = extractelement <2 x i32> %both, i32 1
  ret i32 %second
}

; CHECK-LABEL: @aggregate(
; CHECK: ret i32 9
define i32 @aggregate() {
  %slot = alloca [64 x i32]
  store { i8, [2 x i32] } { i8 1, [2 x i32] [i32 8, i32 9] }, ptr %slot
  %last = getelementptr inbounds i8, ptr %slot, i64 8
  %value = load i32, ptr %last
  ret i32 %value
}

; CHECK-LABEL: @scalable(
; CHECK: ret i32 %value
define i32 @scalable() {
  %slot = alloca [32 x i32]
  store i32 1, ptr %slot
  store [2 x <vscale x 4 x i32>] zeroinitializer, ptr %slot
  %value = load i32, ptr %slot
  ret i32 %value
}
