; `val = arg + 21.0` in one statement and `A[0] = val` in the next. The counts are the same whether
; or not read-only scalars are accesses.
;
; RUN: %opt -passes='print<ferrite-forwarding>' -disable-output %s \
; RUN:   | FileCheck %s --implicit-check-not='read arg'
; RUN: %opt -passes='print<ferrite-forwarding>' -disable-output %s -ferrite-read-only-scalars \
; RUN:   | FileCheck %s --check-prefixes=CHECK,MODELLED
; RUN: %opt -passes=ferrite-loops -ferrite-force -ferrite-trace %s | lli 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TRACE
; RUN: %opt -passes=ferrite-loops -ferrite-force -ferrite-trace -ferrite-read-only-scalars %s \
; RUN:   | lli 2>&1 | FileCheck %s --check-prefix=TRACE

; CHECK: instructions copied: 1
; CHECK: read-only accesses copied: 1
; CHECK-NEXT: trees forwarded: 1
; CHECK-NEXT: statements changed: 1
; CHECK: statement S0
; MODELLED: read arg
; CHECK: must-write val[i0]
; CHECK-NOT: read val
; MODELLED: read arg
; CHECK-NOT: read val
; CHECK: must-write A[0]

; TRACE: optimized version ran

define void @func(i32 %n, ptr noalias %A, double %arg) {
entry:
  br label %for

for:
  %j = phi i32 [ 0, %entry ], [ %j.next, %bodyB ]
  %more = icmp slt i32 %j, %n
  br i1 %more, label %bodyA, label %exit

bodyA:
  %val = fadd double %arg, 21.0
  br label %bodyB

bodyB:
  store double %val, ptr %A
  %j.next = add nuw nsw i32 %j, 1
  br label %for

exit:
  ret void
}

define i32 @main() {
  %A = alloca double
  store double 0.0, ptr %A
  call void @func(i32 10, ptr %A, double 21.0)
  %result = load double, ptr %A
  %is_wrong = fcmp une double %result, 42.0
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
