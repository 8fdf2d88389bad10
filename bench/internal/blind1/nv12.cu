__device__ unsigned saturated(int v) { return min(max(v >> 8, 0), 255); }

// A thread takes 4×2 pixels.
KERNEL nv12(Pack<unsigned, 4>* R dst, const Pack<unsigned, 1>* R luma, const Pack<unsigned, 1>* R chroma, int quads,
            int rowPairs) {
  int x = globalX(), y = globalY();
  if (x >= quads || y >= rowPairs) return;
  auto uv = chroma[y * quads + x];
#pragma unroll
  for (int row = 0; row < 2; row++) {
    int at = (2 * y + row) * quads + x;
    auto bright = luma[at];
    Pack<unsigned, 4> pixels;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int l = 298 * (byteOf(bright, k) - 16) + 128, u = byteOf(uv, k & 2) - 128, v = byteOf(uv, k | 1) - 128;
      pixels[k] = saturated(l + 409 * v) | saturated(l - 100 * u - 208 * v) << 8 | saturated(l + 516 * u) << 16 | 0xff000000;
    }
    dst[at] = pixels;
  }
}
