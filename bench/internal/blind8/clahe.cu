// The offsets of two tiles' curves, and the weight of the second.
struct Around { unsigned first, second; float weight; };

__device__ inline Around tilesAround(float pixel, int tiles, int stride, float perPixel) {
  float at = (pixel + 0.5f) * perPixel - 0.5f;
  int whole = __float2int_rd(at);
  return {unsigned(max(whole, 0) * stride), unsigned(min(whole + 1, tiles - 1) * stride), at - whole};
}

// A thread takes N words of 4 pixels, and width counts such runs.
template <int N>
__device__ void clahe(Pack<unsigned, N>* R out, const Pack<unsigned, N>* R gray, const uint8_t* R curves, int width, int height, int across,
                      int down, float perPixel) {
  int x = globalX(), y = globalY();
  if (x >= width || y >= height) return;
  Pack<unsigned, N> shades = gray[y * width + x], result = {};
  Around rows = tilesAround(y, down, 256 * across, perPixel);
  const uint8_t *top = curves + rows.first, *bottom = curves + rows.second;
  float first = 4 * N * x;
#pragma unroll
  for (int k = 0; k < 4 * N; k++) {
    Around columns = tilesAround(first + k, across, 256, perPixel);
    unsigned shade = byteOf(shades, k), left = columns.first + shade, right = columns.second + shade;
    float a = __ldg(top + left), b = __ldg(top + right), c = __ldg(bottom + left), d = __ldg(bottom + right);
    float upper = a + (b - a) * columns.weight, lower = c + (d - c) * columns.weight;
    result[k / 4] |= unsigned(upper + (lower - upper) * rows.weight + 0.5f) << k % 4 * 8;
  }
  out[y * width + x] = result;
}

KERNEL clahe4(Pack<unsigned, 1>* R out, const Pack<unsigned, 1>* R gray, const uint8_t* R curves, int width, int height, int across, int down,
              float perPixel) {
  clahe(out, gray, curves, width, height, across, down, perPixel);
}

KERNEL clahe16(Pack<unsigned, 4>* R out, const Pack<unsigned, 4>* R gray, const uint8_t* R curves, int width, int height, int across, int down,
               float perPixel) {
  clahe(out, gray, curves, width, height, across, down, perPixel);
}
