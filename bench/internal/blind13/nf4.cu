__device__ const float normalLevels[16] = {-1,         -0.6961928f, -0.52507305f, -0.3949175f, -0.28444138f, -0.18477343f, -0.091050036f, 0,
                                           0.0795803f, 0.1609302f,  0.2461123f,   0.33791524f, 0.44070983f,  0.562617f,    0.72295684f,   1};

// A thread takes N words of 8 weights, a warp apart. threads is a multiple of 32.
template <int N>
__device__ void nf4(BFloats* R weights, const unsigned* R packed, const uint8_t* R scales, const float* R codebook, const float* R groups,
                    float offset, unsigned threads) {
  unsigned i = globalX(), first = (i & ~31u) * N + (i & 31), words[N];
  if (i >= threads) return;
  float level = normalLevels[i & 15], group = groups[first / 2048], scale[N];
#pragma unroll
  for (int j = 0; j < N; j++) words[j] = packed[first + 32 * j], scale[j] = codebook[scales[first / 8 + 4 * j]] * group + offset;
#pragma unroll
  for (int j = 0; j < N; j++) {
    Floats f;
#pragma unroll
    for (int k = 0; k < 8; k++) f[k] = __shfl_sync(~0u, level, words[j] >> 4 * (k ^ 1), 16) * scale[j];
    weights[first + 32 * j] = toBFloats(f);
  }
}

KERNEL nf4By1(BFloats* R weights, const unsigned* R packed, const uint8_t* R scales, const float* R codebook, const float* R groups, float offset,
              int threads) {
  nf4<1>(weights, packed, scales, codebook, groups, offset, threads);
}

KERNEL nf4By4(BFloats* R weights, const unsigned* R packed, const uint8_t* R scales, const float* R codebook, const float* R groups, float offset,
              int threads) {
  nf4<4>(weights, packed, scales, codebook, groups, offset, threads);
}
