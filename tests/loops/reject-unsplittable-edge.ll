; No guard can be put on the edge from a computed goto.
;
; RUN: %opt -passes=ferrite-loops -pass-remarks-missed=ferrite -S %s 2>&1 | FileCheck %s

; CHECK: not optimized: it is entered by an asm goto or a computed goto
; CHECK: indirectbr ptr %target, [label %column, label %done]

target triple = "x86_64-unknown-linux-gnu"

define void @clear(ptr %a, ptr %target) {
entry:
  indirectbr ptr %target, [label %column, label %done]
column:
  %j = phi i64 [ 0, %entry ], [ %j.next, %column.end ]
  br label %cell
cell:
  %i = phi i64 [ 0, %column ], [ %i.next, %cell ]
  %a.ij = getelementptr inbounds [500 x double], ptr %a, i64 %i, i64 %j
  store double 0.0, ptr %a.ij
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 500
  br i1 %i.more, label %cell, label %column.end
column.end:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 500
  br i1 %j.more, label %column, label %done
done:
  ret void
}
