; A bounds check as rustc emits it: the panic is an error block.
;
; RUN: %opt -passes='print<ferrite-scops>' -disable-output %s | FileCheck %s
; RUN: %opt -passes=ferrite-loops -ferrite-force -ferrite-trace %s | lli 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TRACE

; CHECK: SCoP in bump
; CHECK: assumed that an error block does not run, which fails for {{.*}} p0 > p1 and p0 > 0
; CHECK: must-write y[i0]

; TRACE: optimized version ran
; TRACE: original ran; failed check: error block
; TRACE: panic at 5, last 2

@data = global [8 x i64] zeroinitializer
@format = constant [22 x i8] c"panic at %d, last %d\0A\00"

define void @bump(ptr noalias %y, i64 %len, i64 %n) {
start:
  br label %head

head:
  %i = phi i64 [ 0, %start ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %done

check:
  %fits = icmp ult i64 %i, %len
  br i1 %fits, label %body, label %panic

body:
  %element = getelementptr inbounds i64, ptr %y, i64 %i
  %old = load i64, ptr %element
  %new = add i64 %old, 1
  store i64 %new, ptr %element
  %next = add nuw i64 %i, 1
  br label %head

panic:
  call void @panic_bounds_check(i64 %i)
  unreachable

done:
  ret void
}

define void @panic_bounds_check(i64 %index) cold noreturn {
  %last = load i64, ptr getelementptr (i64, ptr @data, i64 4)
  call i32 (ptr, ...) @printf(ptr @format, i64 %index, i64 %last)
  call void @exit(i32 0)
  unreachable
}

define i32 @main() {
  call void @bump(ptr @data, i64 5, i64 5)
  call void @bump(ptr @data, i64 5, i64 6)
  ret i32 1
}

declare i32 @printf(ptr, ...)
declare void @exit(i32)
