KERNEL convolve(float* R dst, const float* R src, const float* R filter, int w, int h, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int side = 2 * radius + 1;
  float sum = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++)
      sum += src[clampTo(y + dy, h) * w + clampTo(x + dx, w)] * filter[(dy + radius) * side + dx + radius];
  dst[y * w + x] = sum;
}
