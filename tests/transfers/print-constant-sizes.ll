; Sizes and map types come from constant globals.
;
; RUN: %opt -passes='print<ferrite-transfers>' -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@to = private constant i64 1
@size = private constant i64 4096

; CHECK:      __tgt_target_data_update_mapper{{.*}} in constant, device i64 -1
; CHECK-NEXT:   entry 0: to
; CHECK-NEXT:     base ptr %a
; CHECK-NEXT:       from store ptr %a, ptr %bases
; CHECK-NEXT:     pointer ptr %a
; CHECK-NEXT:       from store ptr %a, ptr %pointers
; CHECK-NEXT:     size i64 4096
define void @constant(ptr %a) {
  %bases = alloca ptr
  %pointers = alloca ptr
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @to, ptr null, ptr null)
  ret void
}
