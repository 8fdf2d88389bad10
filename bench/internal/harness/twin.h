// What precedes the twins of a suite. A twin is a kernel
//
//     KERNEL name(parameters...)
//
// which Go launches through Env.Twin. It has the algorithm and the accuracy of its Go kernel, with no checks.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>
#include <cstdint>

#define KERNEL extern "C" __global__ void
#define R __restrict__

__device__ inline int globalX() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int globalY() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline int clampTo(int v, int n) { return min(max(v, 0), n - 1); }

template <class T>
__device__ T warpSum(T v) {
#pragma unroll
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ inline float warpMax(float v) {
#pragma unroll
  for (int d = 16; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
  return v;
}
