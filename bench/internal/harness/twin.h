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

// A Pack is loaded and stored by one instruction, if it has at most 16 bytes.
template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
  T v[N];
  __device__ T& operator[](int i) { return v[i]; }
  __device__ const T& operator[](int i) const { return v[i]; }
};

// Eight 16-bit floats, two to a word.
struct Halves : Pack<unsigned, 4> {};
struct BFloats : Pack<unsigned, 4> {};
using Floats = Pack<float, 8>;

__device__ inline float2 widenHalves(unsigned pair) { return __half22float2(reinterpret_cast<__half2&>(pair)); }

__device__ inline Floats widen(Halves h) {
  Floats f;
#pragma unroll
  for (int k = 0; k < 4; k++) f[2 * k] = widenHalves(h[k]).x, f[2 * k + 1] = widenHalves(h[k]).y;
  return f;
}

__device__ inline Floats widen(BFloats h) {
  Floats f;
#pragma unroll
  for (int k = 0; k < 4; k++) f[2 * k] = __uint_as_float(h[k] << 16), f[2 * k + 1] = __uint_as_float(h[k] & 0xffff0000);
  return f;
}

__device__ inline Halves toHalves(Floats f) {
  Halves h;
#pragma unroll
  for (int k = 0; k < 4; k++) reinterpret_cast<__half2&>(h[k]) = __floats2half2_rn(f[2 * k], f[2 * k + 1]);
  return h;
}

__device__ inline BFloats toBFloats(Floats f) {
  BFloats h;
#pragma unroll
  for (int k = 0; k < 4; k++) reinterpret_cast<__nv_bfloat162&>(h[k]) = __floats2bfloat162_rn(f[2 * k], f[2 * k + 1]);
  return h;
}

// byteOf returns byte k of words, for a constant k.
template <int N>
__device__ int byteOf(const Pack<unsigned, N>& words, int k) {
  return __byte_perm(words[k / 4], 0, 0x4440 + k % 4);
}
