constexpr int headSize = 64;

// A feature is a receptance, a key, a decay and a bonus, so that one load fetches all four.
__device__ __forceinline__ float mixToken(float (&state)[headSize], const float4* features, float value) {
  float sum = 0;
#pragma unroll
  for (int j = 0; j < headSize; j++) {
    float4 f = features[j];
    float product = f.y * value;
    sum += f.x * (f.w * product + state[j]);
    state[j] = state[j] * f.z + product;
  }
  return sum;
}

KERNEL __launch_bounds__(headSize, 8) wkvSimple(__nv_bfloat16* R out, const __nv_bfloat16* R receptances, const __nv_bfloat16* R keys,
                                                const __nv_bfloat16* R values, const float* R decays, const float* R bonuses, int tokens,
                                                int width) {
  __shared__ float4 features[headSize];
  int channel = blockIdx.x * headSize + threadIdx.x, at = blockIdx.y * tokens * width + channel;
  float state[headSize] = {}, bonus = bonuses[channel];
#pragma unroll 1
  for (int token = 0; token < tokens; token++, at += width) {
    float value = values[at];
    features[threadIdx.x] = {float(receptances[at]), float(keys[at]), expf(-expf(decays[at])), bonus};
    __syncthreads();
    out[at] = mixToken(state, features, value);
    __syncthreads();
  }
}

// The next token is loaded during this one's sums. The tokens use two rows of features in turn, so each needs one barrier.
KERNEL __launch_bounds__(headSize, 8) wkvAhead(__nv_bfloat16* R out, const __nv_bfloat16* R receptances, const __nv_bfloat16* R keys,
                                               const __nv_bfloat16* R values, const float* R decays, const float* R bonuses, int tokens,
                                               int width) {
  __shared__ float4 features[2][headSize];
  int channel = blockIdx.x * headSize + threadIdx.x, at = blockIdx.y * tokens * width + channel;
  float state[headSize] = {}, bonus = bonuses[channel], decay = decays[at];
  __nv_bfloat16 receptance = receptances[at], key = keys[at], nextValue = values[at];
#pragma unroll 1
  for (int token = 0; token < tokens; token++, at += width) {
    float value = nextValue;
    features[token & 1][threadIdx.x] = {float(receptance), float(key), expf(-expf(decay)), bonus};
    int next = token + 1 < tokens ? at + width : at;
    receptance = receptances[next], key = keys[next], nextValue = values[next], decay = decays[next];
    __syncthreads();
    out[at] = mixToken(state, features[token & 1], value);
  }
}
