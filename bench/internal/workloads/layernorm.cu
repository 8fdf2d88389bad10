KERNEL layernorm(float4* R dst, const float4* R src, const float4* R weight, const float4* R bias, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, quads = cols / 4;
  if (row >= rows) return;
  const float4* x = src + row * quads;
  float4* y = dst + row * quads;
  float sum = 0, squares = 0;
  for (int i = lane; i < quads; i += 32) {
    float4 v = x[i];
    sum += v.x + v.y + v.z + v.w;
  }
  float mean = warpSum(sum) / cols;
  for (int i = lane; i < quads; i += 32) {
    float4 v = x[i];
    v.x -= mean, v.y -= mean, v.z -= mean, v.w -= mean;
    squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  float scale = rsqrtf(warpSum(squares) / cols + 1e-5f);
  for (int i = lane; i < quads; i += 32) {
    float4 v = x[i], w = weight[i], b = bias[i];
    y[i] = make_float4((v.x - mean) * scale * w.x + b.x, (v.y - mean) * scale * w.y + b.y,
                       (v.z - mean) * scale * w.z + b.z, (v.w - mean) * scale * w.w + b.w);
  }
}
