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
