; The arrays are filled in several blocks, with a loop between them and the call.
;
; RUN: %opt -passes='print<ferrite-transfers>' -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@to = private constant i64 1

; CHECK:      base ptr %a
; CHECK:      pointer ptr %a
; CHECK:      size i64 %n
; CHECK-NEXT:   from store i64 %n, ptr %sizes
define void @blocks(ptr %a, ptr %b, i64 %n) {
entry:
  %bases = alloca ptr
  %pointers = alloca ptr
  %sizes = alloca i64
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  br label %next
next:
  store i64 %n, ptr %sizes
  br label %loop
loop:
  %i = phi i64 [ 0, %next ], [ %i.next, %loop ]
  %element = getelementptr i8, ptr %b, i64 %i
  store i8 0, ptr %element
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr %sizes, ptr @to, ptr null, ptr null)
  ret void
}
