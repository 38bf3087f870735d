; For NVIDIA GPUs, clang inlines the device's runtime before the plugin runs. A reduction then writes
; through the runtime's own first parameter, which no launch maps.
;
; RUN: %opt -passes=ferrite-transfers -S %s | FileCheck %s --implicit-check-not=___omp_offloading_pointers

target triple = "nvptx64-nvidia-cuda"

; CHECK: @__ferrite_writes2_3_p1_u1_k{{[0-9]+}}___omp_offloading_sum
define weak_odr void @__omp_offloading_sum(ptr %environment, ptr %total, ptr %terms) {
  %term = load i64, ptr %terms
  %team = atomicrmw add ptr %environment, i32 1 seq_cst
  %field = getelementptr i8, ptr %environment, i64 8
  %buffer = load ptr, ptr %field
  %slot = getelementptr i64, ptr %buffer, i32 %team
  store i64 %term, ptr %slot
  %first = load i64, ptr %buffer
  store i64 %first, ptr %total
  ret void
}

; A pointer that comes out of the buffer may be any other team's.
define weak_odr void @__omp_offloading_pointers(ptr %environment, ptr %terms) {
  %field = getelementptr i8, ptr %environment, i64 8
  %buffer = load ptr, ptr %field
  %best = load ptr, ptr %buffer
  store ptr %terms, ptr %buffer
  store i64 0, ptr %best
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"openmp", i32 51}
!1 = !{i32 7, !"openmp-device", i32 51}
