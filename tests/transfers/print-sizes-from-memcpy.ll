; A memcpy gives the constant sizes, and a later store replaces one.
;
; RUN: %opt -passes='print<ferrite-transfers>' -disable-output %s | FileCheck %s

declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)

@types = private constant [2 x i64] [i64 1, i64 2]
@initial = private constant [2 x i64] [i64 4096, i64 0]

; CHECK:      entry 0: to
; CHECK:      size i64 4096
; CHECK-NEXT:   from call void @llvm.memcpy
; CHECK-NEXT: entry 1: from
; CHECK:      size i64 %n
; CHECK-NEXT:   from store i64 %n, ptr %size.1
define void @copied(ptr %a, ptr %b, i64 %n) {
  %bases = alloca [2 x ptr]
  %pointers = alloca [2 x ptr]
  %sizes = alloca [2 x i64]
  call void @llvm.memcpy.p0.p0.i64(ptr %sizes, ptr @initial, i64 16, i1 false)
  store ptr %a, ptr %bases
  store ptr %a, ptr %pointers
  %base.1 = getelementptr i8, ptr %bases, i64 8
  %pointer.1 = getelementptr i8, ptr %pointers, i64 8
  %size.1 = getelementptr i8, ptr %sizes, i64 8
  store ptr %b, ptr %base.1
  store ptr %b, ptr %pointer.1
  store i64 %n, ptr %size.1
  call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 2, ptr %bases, ptr %pointers,
                                             ptr %sizes, ptr @types, ptr null, ptr null)
  ret void
}
