// A cost is at most 840 × 64 × 128², which fits in 31 bits.
KERNEL __launch_bounds__(256) cdef(int2* R grains, const Pack<unsigned, 2>* R luma, int across, int down) {
  int x = globalX(), y = globalY();
  if (x >= across || y >= down) return;
  Pack<unsigned, 2> rows[8];
#pragma unroll
  for (int i = 0; i < 8; i++) rows[i] = luma[(8 * y + i) * across + x];
  int costs[8];
#pragma unroll
  for (int d = 0; d < 8; d++) {
    int sums[15] = {}, counts[15] = {};
#pragma unroll
    for (int p = 0; p < 64; p++) {
      int i = p / 8, j = p % 8;
      int line = d == 0 ? i + j : d == 1 ? i + j / 2 : d == 2 ? i : d == 3 ? 3 + i - j / 2 : d == 4 ? 7 + i - j : d == 5 ? 3 - i / 2 + j : d == 6 ? j : i / 2 + j;
      sums[line] += byteOf(rows[i], j), counts[line]++;
    }
    costs[d] = 0;
#pragma unroll
    for (int k = 0; k < 15; k++) {
      int sum = sums[k] - 128 * counts[k];
      if (counts[k] > 0) costs[d] += sum * sum * (840 / counts[k]);
    }
  }
  int best = 0, most = costs[0], crosswise = costs[4];
#pragma unroll
  for (int d = 1; d < 8; d++)
    if (costs[d] > most) best = d, most = costs[d], crosswise = costs[d ^ 4];
  grains[y * across + x] = {best, (most - crosswise) >> 10};
}
