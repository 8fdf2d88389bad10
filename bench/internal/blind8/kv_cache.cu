#include <cuda_fp8.h>

template <int N>
__device__ Pack<unsigned, 2 * N> toFloat8s(const Pack<BFloats, N>& x, float scale) {
  Pack<unsigned, 2 * N> out;
#pragma unroll
  for (int k = 0; k < 2 * N; k++) {
    Floats f = widen(x[k / 2]);
    auto two = [&](int i) { return unsigned(__nv_cvt_float2_to_fp8x2({f[i] / scale, f[i + 1] / scale}, __NV_SATFINITE, __NV_E4M3)); };
    out[k] = two(k % 2 * 4) | two(k % 2 * 4 + 2) << 16;
  }
  return out;
}

// A thread takes 8N features, and headSize and width count such runs.
template <int N>
__device__ void kvCache(Pack<unsigned, 2 * N>* R cache, const Pack<BFloats, N>* R keys, const Pack<BFloats, N>* R values, const int* R slots,
                        const float2* R scales, unsigned headSize, unsigned width, unsigned tokens) {
  unsigned i = globalX(), token = globalY();
  if (i >= width || token >= tokens) return;
  int slot = slots[token];
  if (slot < 0) return;
  Pack<BFloats, N> key = keys[token * width + i], value = values[token * width + i];
  unsigned head = i / headSize, at = (slot >> 4) * 32 * width + (head * 15 + (slot & 15)) * headSize + i;
  float2 scale = scales[head];
  cache[at] = toFloat8s(key, scale.x);
  cache[at + 16 * width] = toFloat8s(value, scale.y);
}

KERNEL kvCache8(Pack<unsigned, 2>* R cache, const Pack<BFloats, 1>* R keys, const Pack<BFloats, 1>* R values, const int* R slots,
                const float2* R scales, int headSize, int width, int tokens) {
  kvCache<1>(cache, keys, values, slots, scales, headSize, width, tokens);
}

KERNEL kvCache16(Pack<unsigned, 4>* R cache, const Pack<BFloats, 2>* R keys, const Pack<BFloats, 2>* R values, const int* R slots,
                 const float2* R scales, int headSize, int width, int tokens) {
  kvCache<2>(cache, keys, values, slots, scales, headSize, width, tokens);
}
