; New code gets a maximum that does not wait for its quiet comparison, and outer counters that
; strength reduction cannot multiply. The user's own code gets neither.
;
; REQUIRES: x86_64
; RUN: %opt -passes=ferrite-fence -S %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: @position(
; CHECK: constrained.fcmp.v8f64
; CHECK: @llvm.x86.avx512.max.pd.512(<8 x double> %new, <8 x double> %best, i32 8)
define <8 x double> @position(<8 x double> %best, <8 x double> %new, ptr %wins) #0 {
  %test = fcmp olt <8 x double> %best, %new
  store <8 x i1> %test, ptr %wins
  %next = select <8 x i1> %test, <8 x double> %new, <8 x double> %best
  ret <8 x double> %next
}

; The back end would divide all lanes by `%y`, and select afterwards. Another constant needs no fence.
; CHECK-LABEL: @neutral_divisor(
; CHECK: [[DIVISOR:%.*]] = call <8 x double> @llvm.arithmetic.fence.v8f64(<8 x double> %frozen)
; CHECK: fdiv <8 x double> %x, [[DIVISOR]]
; CHECK: fdiv <8 x double> %first, %other
define <8 x double> @neutral_divisor(<8 x i1> %is_zero, <8 x double> %x, <8 x double> %y) #0 {
  %divisor = select <8 x i1> %is_zero, <8 x double> splat (double 1.0), <8 x double> %y
  %frozen = freeze <8 x double> %divisor
  %first = fdiv <8 x double> %x, %frozen
  %other = select <8 x i1> %is_zero, <8 x double> splat (double 2.0), <8 x double> %y
  %second = fdiv <8 x double> %first, %other
  ret <8 x double> %second
}

; Only the first of these is one instruction. The second would get a comparison that signals.
; CHECK-LABEL: @least(
; CHECK: fcmp olt double %a, %b
; CHECK: constrained.fcmp.f64(double %first, double %c, metadata !"ole"
define double @least(double %a, double %b, double %c) #0 {
  %is_less = fcmp olt double %a, %b
  %first = select i1 %is_less, double %a, double %b
  %is_at_most = fcmp ole double %first, %c
  %second = select i1 %is_at_most, double %first, double %c
  ret double %second
}

; With its padding, it has as many bytes.
; CHECK-LABEL: @six_lanes(
; CHECK-NOT: avx512
; CHECK: select <6 x i1>
define <6 x double> @six_lanes(<6 x double> %best, <6 x double> %new, ptr %wins) #0 {
  %test = fcmp olt <6 x double> %best, %new
  store <6 x i1> %test, ptr %wins
  %next = select <6 x i1> %test, <6 x double> %new, <6 x double> %best
  ret <6 x double> %next
}

; CHECK-LABEL: @nest(
; CHECK: [[ROW:%.*]] = freeze i64 %i
; CHECK-NOT: freeze
; CHECK: getelementptr [9 x i8], ptr %bytes, i64 [[ROW]], i64 %j
define void @nest(ptr %bytes) #0 {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next.i, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next.j, %inner ]
  %place = getelementptr [9 x i8], ptr %bytes, i64 %i, i64 %j
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  store <2 x i8> zeroinitializer, ptr %place
  %next.j = add i64 %j, 1
  %more.j = icmp ult i64 %j, 8
  br i1 %more.j, label %inner, label %latch
latch:
  %next.i = add i64 %i, 1
  %more.i = icmp ult i64 %i, 8
  br i1 %more.i, label %outer, label %exit
exit:
  ret void
}

; A nest without a register tile keeps its counters.
; CHECK-LABEL: @small_nest(
; CHECK-NOT: freeze
define void @small_nest(ptr %bytes) #0 {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next.i, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next.j, %inner ]
  %place = getelementptr [9 x i8], ptr %bytes, i64 %i, i64 %j
  store i8 0, ptr %place
  %next.j = add i64 %j, 1
  %more.j = icmp ult i64 %j, 8
  br i1 %more.j, label %inner, label %latch
latch:
  %next.i = add i64 %i, 1
  %more.i = icmp ult i64 %i, 8
  br i1 %more.i, label %outer, label %exit
exit:
  ret void
}

; Two scalar comparisons are not combined as registers. One that only a branch uses stays.
; CHECK-LABEL: @both(
; CHECK-COUNT-2: constrained.fcmp.f32
; CHECK: fcmp olt float %x, %y
define i1 @both(float %x, float %y) #0 {
  %above = fcmp ogt float %x, -1.0
  %same = fcmp oeq float %y, 2.0
  %both = and i1 %above, %same
  %less = fcmp olt float %x, %y
  br i1 %less, label %yes, label %no
yes:
  ret i1 %both
no:
  ret i1 false
}

; CHECK-LABEL: @users_own(
; CHECK-NOT: {{call|freeze}}
; CHECK: ret
define <8 x double> @users_own(<8 x double> %best, <8 x double> %new) "target-cpu"="x86-64-v4" {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next.i, %latch ]
  br label %inner
inner:
  %test = fcmp olt <8 x double> %best, %new
  %again = extractelement <8 x i1> %test, i64 %i
  br i1 %again, label %inner, label %latch
latch:
  %next.i = add i64 %i, 1
  %more.i = icmp ult i64 %i, 7
  br i1 %more.i, label %outer, label %exit
exit:
  %next = select <8 x i1> %test, <8 x double> %new, <8 x double> %best
  ret <8 x double> %next
}

attributes #0 = { "ferrite-generated" "target-cpu"="x86-64-v4" }
