; The SLP vectorizer may leave a lane undefined, and the processor would divide whatever that holds. In new
; code, such a lane repeats a defined one, all along a chain. Other code stays as it is.
;
; RUN: %opt -passes=ferrite-fence -S %s | FileCheck %s

; CHECK-LABEL: @new
; CHECK: [[A:%.*]] = shufflevector <2 x double> %a, <2 x double> %a, <2 x i32> zeroinitializer
; CHECK: [[X:%.*]] = call {{.*}} @llvm.arithmetic.fence{{.*}} [[A]])
; CHECK: [[B:%.*]] = shufflevector <2 x double> %b, <2 x double> %b, <2 x i32> zeroinitializer
; CHECK: [[Y:%.*]] = call {{.*}} @llvm.arithmetic.fence{{.*}} [[B]])
; CHECK: fdiv <2 x double> [[X]], [[Y]]
; CHECK: llvm.arithmetic.fence
; CHECK-COUNT-2: shufflevector {{.*}} zeroinitializer
; CHECK-NEXT: llvm.arithmetic.fence
; CHECK-NEXT: fmul
; CHECK: %whole = fadd <2 x double> %b, %b
define <2 x double> @new(double %x, <2 x double> %b, ptr %out) "ferrite-generated" {
  %a = insertelement <2 x double> poison, double %x, i64 0
  %quotient = fdiv <2 x double> %a, %b
  %product = fmul <2 x double> %quotient, %b
  %whole = fadd <2 x double> %b, %b
  store <2 x double> %whole, ptr %out
  ret <2 x double> %product
}

; CHECK-LABEL: @original
; CHECK-NOT: shufflevector
define <2 x double> @original(double %x, <2 x double> %b) {
  %a = insertelement <2 x double> poison, double %x, i64 0
  %quotient = fdiv <2 x double> %a, %b
  ret <2 x double> %quotient
}

; Six lanes take a register of eight, whatever the operation.
; CHECK-LABEL: @six_lanes
; CHECK: shufflevector {{.*}} <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 0, i32 1>
; CHECK: sitofp <8 x i64>
; CHECK: fdiv <8 x double>
; CHECK: llvm.maxnum.v8f64
; CHECK: fptrunc <8 x double>
; CHECK: fptosi <8 x float>
; CHECK: add <6 x i32>
define <6 x i32> @six_lanes(<6 x i64> %a, <6 x double> %b) "ferrite-generated" {
  %number = sitofp <6 x i64> %a to <6 x double>
  %quotient = fdiv <6 x double> %number, %b
  %greater = call <6 x double> @llvm.maxnum(<6 x double> %quotient, <6 x double> %b)
  %narrow = fptrunc <6 x double> %greater to <6 x float>
  %whole = fptosi <6 x float> %narrow to <6 x i32>
  %twice = add <6 x i32> %whole, %whole
  ret <6 x i32> %twice
}
