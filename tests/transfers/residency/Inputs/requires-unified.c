// Gives a whole program unified shared memory.

#pragma omp requires unified_shared_memory

void any_kernel(void) {
#pragma omp target
  ;
}
