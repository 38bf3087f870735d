; Clang 22 starts a parallel region with __kmpc_parallel_60, which LLVM 19's device runtime lacks.
; Its last argument is new, and only says whether `num_threads` is strict.
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64) convergent

define hidden void @__kmpc_parallel_60(ptr %location, i32 %thread, i32 %condition, i32 %threads,
    i32 %binding, ptr %body, ptr %wrapper, ptr %arguments, i64 %count, i32 %is_strict)
    alwaysinline convergent {
  call void @__kmpc_parallel_51(ptr %location, i32 %thread, i32 %condition, i32 %threads,
      i32 %binding, ptr %body, ptr %wrapper, ptr %arguments, i64 %count)
  ret void
}
