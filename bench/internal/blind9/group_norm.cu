// A block of 512 threads takes a group.
KERNEL __launch_bounds__(512) groupNorm(__half* R out, const __half* R x, const float* R gains, const float* R biases, int groups, int perGroup,
                                        int area) {
  __shared__ float2 partial[16];
  int me = threadIdx.x, size = perGroup * area, first = blockIdx.x % groups * perGroup;
  x += blockIdx.x * size, out += blockIdx.x * size;
  float sum = 0, squares = 0;
#pragma unroll 16
  for (int i = me; i < size; i += 512) {
    float v = __half2float(x[i]);
    sum += v, squares += v * v;
  }
  sum = warpSum(sum), squares = warpSum(squares);
  if (me % 32 == 0) partial[me / 32] = {sum, squares};
  __syncthreads();
  float2 part = me % 32 < 16 ? partial[me % 32] : float2{0, 0};
  float mean = warpSum(part.x) / size, scale = rsqrtf(warpSum(part.y) / size - mean * mean + 1e-5f);
  for (int c = 0; c < perGroup; c++, x += area, out += area) {
    float gain = scale * gains[first + c], bias = biases[first + c];
    auto activate = [&](__half raw) {
      float v = (__half2float(raw) - mean) * gain + bias;
      return __float2half_rn(v / (1 + expf(-v)));
    };
    // Loads go first, since the branch in a division would hold back those after it.
    int i = me;
    for (; i + 7 * 512 < area; i += 8 * 512) {
      __half raw[8];
#pragma unroll
      for (int k = 0; k < 8; k++) raw[k] = x[i + 512 * k];
#pragma unroll
      for (int k = 0; k < 8; k++) out[i + 512 * k] = activate(raw[k]);
    }
#pragma unroll 1
    for (; i < area; i += 512) out[i] = activate(x[i]);
  }
}
