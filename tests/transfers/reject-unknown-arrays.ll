; An unknown function may have changed the arrays.
;
; RUN: %opt -passes=ferrite-transfers -pass-remarks-output=- -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

declare void @change(ptr)

@to = private constant i64 1
@size = private constant i64 4096

; CHECK: Name: UnknownArrays
; CHECK: its pointers could not be recovered
define void @changed(ptr %a) {
  %bases = alloca ptr
  %pointers = alloca ptr
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  call void @change(ptr %pointers)
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @to, ptr null, ptr null)
  ret void
}
