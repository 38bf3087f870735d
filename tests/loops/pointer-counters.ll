; Loops that step a pointer, and have no integer counter in their subscripts, are interchanged.
;
; REQUIRES: x86_64
; RUN: %opt -passes=ferrite-loops -ferrite-trace -pass-remarks=ferrite %s -o %t.bc 2> %t.log
; RUN: clang -O1 -w -I %S/../support %S/Inputs/call-update.c %s -o %t.plain
; RUN: clang -O1 -w -I %S/../support %S/Inputs/call-update.c %t.bc -o %t.ferrite
; RUN: %t.plain > %t.expected
; RUN: %t.ferrite 2>> %t.log | diff %t.expected -
; RUN: FileCheck %s < %t.log

; CHECK: loop nest optimized: {{.*}}loops interchanged
; CHECK: ferrite: update: optimized version ran
; CHECK: ferrite: update: original ran; failed check: size

target triple = "x86_64-unknown-linux-gnu"

; Squares the first n columns of the first n rows, which are 200 elements long.
define double @update(i64 %n, ptr %a) {
entry:
  br label %column
column:
  %j = phi i64 [ 0, %entry ], [ %j.next, %column.end ]
  %top = phi ptr [ %a, %entry ], [ %top.next, %column.end ]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %cell, label %done
cell:
  %left = phi i64 [ %n, %column ], [ %left.next, %cell ]
  %p = phi ptr [ %top, %column ], [ %p.next, %cell ]
  %x = load double, ptr %p
  %square = fmul double %x, %x
  store double %square, ptr %p
  %p.next = getelementptr inbounds double, ptr %p, i64 200
  %left.next = add nsw i64 %left, -1
  %i.more = icmp sgt i64 %left.next, 0
  br i1 %i.more, label %cell, label %column.end
column.end:
  %j.next = add nsw i64 %j, 1
  %top.next = getelementptr inbounds double, ptr %top, i64 1
  br label %column
done:
  ret double 0.0
}
