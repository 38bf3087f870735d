; A nest that computes nothing is left for LLVM to delete.
;
; RUN: %opt -passes=ferrite-loops -pass-remarks-missed=ferrite -disable-output %s 2>&1 | FileCheck %s

; CHECK: not optimized: it stores nothing

target triple = "x86_64-unknown-linux-gnu"

define void @idle() {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %outer.end ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 500
  br i1 %j.more, label %inner, label %outer.end
outer.end:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 500
  br i1 %i.more, label %outer, label %done
done:
  ret void
}
