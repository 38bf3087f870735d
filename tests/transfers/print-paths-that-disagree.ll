; Where paths store different values, all of them are listed.
;
; RUN: %opt -passes='print<ferrite-transfers>' -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@to = private constant i64 1
@size = private constant i64 4096

; CHECK:     base ptr %a
; CHECK:     pointer ptr {{%a or ptr %b|%b or ptr %a}}
; CHECK-DAG:   from store ptr %a, ptr %pointers
; CHECK-DAG:   from store ptr %b, ptr %pointers
define void @paths(ptr %a, ptr %b, i1 %which) {
entry:
  %bases = alloca ptr
  %pointers = alloca ptr
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  br i1 %which, label %other, label %join
other:
  store ptr %b, ptr %pointers
  br label %join
join:
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @to, ptr null, ptr null)
  ret void
}
