KERNEL softmax(float* R dst, const float* R src, int cols) {
  __shared__ float peaks[32], sums[32];
  int id = threadIdx.x, step = blockDim.x, lane = id % 32, warp = id / 32, warps = step / 32;
  const float* x = src + blockIdx.x * cols;
  float* y = dst + blockIdx.x * cols;
  float peak = -FLT_MAX, sum = 0;
#pragma unroll 4
  for (int i = id; i < cols; i += step) peak = fmaxf(peak, x[i]);
  peak = warpMax(peak);
  if (lane == 0) peaks[warp] = peak;
  __syncthreads();
  peak = warpMax(lane < warps ? peaks[lane] : -FLT_MAX);
#pragma unroll 4
  for (int i = id; i < cols; i += step) sum += expf(x[i] - peak);
  sum = warpSum(sum);
  if (lane == 0) sums[warp] = sum;
  __syncthreads();
  float scale = 1 / warpSum(lane < warps ? sums[lane] : 0);
#pragma unroll 4
  for (int i = id; i < cols; i += step) y[i] = expf(x[i] - peak) * scale;
}
