KERNEL rmsnorm(Halves* R out, const Halves* R in, const Halves* R weight, int packs, float epsilon) {
  __shared__ float partial[32];
  const Halves* x = in + blockIdx.x * packs;
  Halves* y = out + blockIdx.x * packs;
  int lane = threadIdx.x % 32;
  float squares = 0;
  for (int i = threadIdx.x; i < packs; i += blockDim.x) {
    Floats v = widen(x[i]);
#pragma unroll
    for (int k = 0; k < 8; k++) squares += v[k] * v[k];
  }
  squares = warpSum(squares);
  if (lane == 0) partial[threadIdx.x / 32] = squares;
  __syncthreads();
  float scale = rsqrtf(warpSum(lane < blockDim.x / 32 ? partial[lane] : 0) / (8 * packs) + epsilon);
  for (int i = threadIdx.x; i < packs; i += blockDim.x) {
    Floats v = widen(x[i]), w = widen(weight[i]);
#pragma unroll
    for (int k = 0; k < 8; k++) v[k] = v[k] * scale * w[k];
    y[i] = toHalves(v);
  }
}
