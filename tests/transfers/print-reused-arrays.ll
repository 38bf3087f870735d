; A later call reuses the arrays, with one of them changed.
;
; RUN: %opt -passes='print<ferrite-transfers>' -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@to = private constant i64 1
@size = private constant i64 4096

; CHECK: in reused
; CHECK: base ptr %a
; CHECK: pointer ptr %a
; CHECK: in reused
; CHECK: base ptr %a
; CHECK: pointer ptr %b
define void @reused(ptr %a, ptr %b) {
  %bases = alloca ptr
  %pointers = alloca ptr
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @to, ptr null, ptr null)
  store ptr %b, ptr %pointers
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @to, ptr null, ptr null)
  ret void
}
