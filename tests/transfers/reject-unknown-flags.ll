; A map type has a bit whose meaning is not known.
;
; RUN: %opt -passes=ferrite-transfers -pass-remarks-output=- -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@strange = private constant i64 u0x10001
@size = private constant i64 4096

; CHECK: Name: UnknownFlags
; CHECK: it has unknown map flags 0x10000
define void @flags(ptr %a) {
  %bases = alloca ptr
  %pointers = alloca ptr
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %pointers,
                                             ptr @size, ptr @strange, ptr null, ptr null)
  ret void
}
