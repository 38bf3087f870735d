; Loops that test at the bottom are interchanged, unless a dependence forbids it.
;
; REQUIRES: x86_64
; RUN: %opt -passes=ferrite-loops -ferrite-trace -pass-remarks=ferrite -pass-remarks-missed=ferrite \
; RUN:   %s -o %t.bc 2> %t.log
; RUN: clang -O1 -w -I %S/../support %S/Inputs/call-update.c %s -o %t.plain
; RUN: clang -O1 -w -I %S/../support %S/Inputs/call-update.c %t.bc -o %t.ferrite
; RUN: %t.plain > %t.expected
; RUN: %t.ferrite 2>> %t.log | diff %t.expected -
; RUN: FileCheck %s < %t.log
;
; RUN: sed 's/%%other = add nsw i64 %%j, 0/%%other = add nsw i64 %%j, 1/' %s \
; RUN:   | %opt -passes=ferrite-loops -pass-remarks-missed=ferrite -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ILLEGAL

; CHECK: loop nest optimized: {{.*}}loops interchanged
; CHECK: ferrite: update: optimized version ran
; CHECK: ferrite: update: original ran; failed check: size
; ILLEGAL: not optimized: {{it is already good|.*no other order is clearly faster}}

target triple = "x86_64-unknown-linux-gnu"

; for j in [0, n), for i in [1, n): a[i][j] += a[i - 1][other]. Returns the last value stored.
define double @update(i64 %n, ptr %a) {
entry:
  %any = icmp sgt i64 %n, 1
  br i1 %any, label %column, label %done
column:
  %j = phi i64 [ 0, %entry ], [ %j.next, %column.end ]
  %other = add nsw i64 %j, 0
  br label %cell
cell:
  %i = phi i64 [ 1, %column ], [ %i.next, %cell ]
  %above = add nsw i64 %i, -1
  %from = getelementptr inbounds [200 x double], ptr %a, i64 %above, i64 %other
  %to = getelementptr inbounds [200 x double], ptr %a, i64 %i, i64 %j
  %x = load double, ptr %from
  %y = load double, ptr %to
  %sum = fadd double %x, %y
  store double %sum, ptr %to
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, %n
  br i1 %i.done, label %column.end, label %cell
column.end:
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, %n
  br i1 %j.done, label %done, label %column
done:
  %last = phi double [ -1.0, %entry ], [ %sum, %column.end ]
  ret double %last
}
