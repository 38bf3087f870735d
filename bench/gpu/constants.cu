// Runs the `kernel` of the file SOURCE, one of ../constants, with a GPU thread for each row.
#include <stdio.h>
#include <stdlib.h>

#pragma clang force_cuda_host_device begin
#include SOURCE
#pragma clang force_cuda_host_device end

enum { ROW = 256, BLOCK = 128, BLOCKS = 1024, COUNT = BLOCKS * BLOCK * ROW, ROUNDS = 10 };

__global__ void rows(unsigned *out, const unsigned *in, long length) {
  long first = (blockIdx.x * (long)blockDim.x + threadIdx.x) * length;
  kernel(out + first, in + first, length);
}

static void check(cudaError_t error) {
  if (error == cudaSuccess)
    return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Prints the best time and a hash of the results. A thread's local memory goes to stderr.
int main() {
  static unsigned values[COUNT];
  for (unsigned i = 0; i < COUNT; i++)
    values[i] = i * 2654435761u >> 12;
  unsigned *in, *out;
  check(cudaMalloc(&in, sizeof values));
  check(cudaMalloc(&out, sizeof values));
  check(cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice));

  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  float best = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    check(cudaEventRecord(start));
    rows<<<BLOCKS, BLOCK>>>(out, in, ROW);
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    best = milliseconds < best ? milliseconds : best;
  }

  check(cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost));
  unsigned long hash = 0;
  for (unsigned value : values)
    hash = hash * 1099511628211u + value;
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, rows));
  fprintf(stderr, "Local memory: Size=%zu\n", attributes.localSizeBytes);
  printf("%.9f %lx\n", best / 1e3, hash);
}
