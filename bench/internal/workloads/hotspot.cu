constexpr int tileW = 32, tileH = 8, haloW = tileW + 2, haloH = tileH + 2;

KERNEL hotspot(float* R dst, const float* R src, const float* R power, int w, int h, float kx, float ky, float loss,
               float ambient) {
  __shared__ float tile[haloH][haloW];
  int lx = threadIdx.x, ly = threadIdx.y, left = blockIdx.x * tileW, top = blockIdx.y * tileH;
  for (int k = ly * tileW + lx; k < haloW * haloH; k += tileW * tileH) {
    int x = k % haloW, y = k / haloW;
    tile[y][x] = src[clampTo(top + y - 1, h) * w + clampTo(left + x - 1, w)];
  }
  __syncthreads();
  if (left + lx >= w || top + ly >= h) return;
  int x = lx + 1, y = ly + 1, i = (top + ly) * w + left + lx;
  float v = tile[y][x];
  dst[i] = v + power[i] + loss * (ambient - v) + kx * (tile[y][x - 1] + tile[y][x + 1] - 2 * v) +
           ky * (tile[y - 1][x] + tile[y + 1][x] - 2 * v);
}
