// patchRow returns bytes k to k+2 of a row of twelve, for a constant k.
__device__ inline unsigned patchRow(const Pack<unsigned, 4>& row, int k) { return __funnelshift_r(row[k / 4], row[k / 4 + 1], k % 4 * 8) & 0xffffff; }

// A thread takes four pixels, and width counts such runs. A block has 256 threads.
KERNEL __launch_bounds__(256) nlMeans(unsigned* R dst, const unsigned* R src, const unsigned* R weights, int width, int height) {
  __shared__ unsigned table[256];
  int me = threadIdx.y * blockDim.x + threadIdx.x, x = globalX(), y = globalY();
  table[me] = weights[me];
  __syncthreads();
  if (x >= width || y >= height) return;
  Pack<unsigned, 4> rows[9];
#pragma unroll
  for (int j = 0; j < 9; j++) {
    const unsigned* row = src + ((y + j) * (width + 2) + x);
    rows[j] = {{row[0], row[1], row[2], 0}};
  }
  unsigned sum[4] = {}, total[4] = {}, result = 0;
#pragma unroll
  for (int dy = 0; dy < 7; dy++) {
#pragma unroll
    for (int dx = 0; dx < 7; dx++) {
#pragma unroll
      for (int p = 0; p < 4; p++) {
        unsigned distance = 0;
#pragma unroll
        for (int j = 0; j < 3; j++) {
          unsigned d = __vabsdiffu4(patchRow(rows[3 + j], p + 3), patchRow(rows[dy + j], p + dx));
          distance = __dp4a(d, d, distance);
        }
        unsigned weight = table[min(distance >> 5, 255u)];
        sum[p] += weight * byteOf(rows[dy + 1], p + dx + 1);
        total[p] += weight;
      }
    }
  }
#pragma unroll
  for (int p = 0; p < 4; p++) result |= (sum[p] + total[p] / 2) / total[p] << 8 * p;
  dst[y * width + x] = result;
}
