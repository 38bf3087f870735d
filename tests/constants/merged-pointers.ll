; A store through a phi or a select may reach each of its sources, and is certain to reach none.
;
; RUN: %alone %s | FileCheck %s

; CHECK-LABEL: @select_of_fields(
; CHECK: call void @observe(i32 %first, i32 %second, i32 3)
define void @select_of_fields(i1 %which) {
  %s = alloca [3 x i32]
  %b = getelementptr i8, ptr %s, i64 4
  %c = getelementptr i8, ptr %s, i64 8
  store i32 1, ptr %s
  store i32 2, ptr %b
  store i32 3, ptr %c
  %p = select i1 %which, ptr %s, ptr %b
  store i32 9, ptr %p
  %first = load i32, ptr %s
  %second = load i32, ptr %b
  %third = load i32, ptr %c
  call void @observe(i32 %first, i32 %second, i32 %third)
  ret void
}

; CHECK-LABEL: @phi_of_slots(
; CHECK: call void @observe(i32 %first, i32 %second, i32 3)
define void @phi_of_slots(i1 %which) {
entry:
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i32 3, ptr %c
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  store i32 9, ptr %p
  %first = load i32, ptr %a
  %second = load i32, ptr %b
  %third = load i32, ptr %c
  call void @observe(i32 %first, i32 %second, i32 %third)
  ret void
}

; CHECK-LABEL: @slot_or_argument(
; CHECK: store i32 1, ptr %s
; CHECK: call void @observe(i32 %either, i32 %own, i32 0)
define void @slot_or_argument(i1 %which, ptr %outside) {
  %s = alloca i32
  store i32 1, ptr %s
  %p = select i1 %which, ptr %s, ptr %outside
  %either = load i32, ptr %p
  store i32 9, ptr %p
  %own = load i32, ptr %s
  call void @observe(i32 %either, i32 %own, i32 0)
  ret void
}

; CHECK-LABEL: @walking_pointer(
; CHECK: ret i32 %last
define i32 @walking_pointer(i64 %count) {
entry:
  %s = alloca [8 x i32]
  %end = getelementptr i8, ptr %s, i64 28
  store i32 1, ptr %end
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %next, %loop ]
  %n = phi i64 [ %count, %entry ], [ %left, %loop ]
  store i32 9, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i64 4
  %left = sub i64 %n, 1
  %done = icmp eq i64 %left, 0
  br i1 %done, label %exit, label %loop
exit:
  %last = load i32, ptr %end
  ret i32 %last
}

declare void @observe(i32, i32, i32)
