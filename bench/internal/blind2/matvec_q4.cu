struct BlockQ4 { __half scale; unsigned short quants[8]; };

KERNEL matvecQ4(float* R y, const BlockQ4* R w, const Pack<float, 4>* R x, int rows, int blocks) {
  int row = unsigned(globalX()) / 32, lane = threadIdx.x % 32, part = lane % 4;
  if (row >= rows) return;
  w += row * blocks;
  float sum = 0;
#pragma unroll 4
  for (int b = lane / 4; b < blocks; b += 8) {
    unsigned quants[2] = {w[b].quants[2 * part], w[b].quants[2 * part + 1]};
    auto low = x[8 * b + part], high = x[8 * b + 4 + part];
    float dot = 0;
#pragma unroll
    for (int j = 0; j < 4; j++) {
      unsigned q = quants[j / 2] >> j % 2 * 8;
      dot += (int(q & 15) - 8) * low[j];
      dot += (int(q >> 4 & 15) - 8) * high[j];
    }
    sum += dot * __half2float(w[b].scale);
  }
  sum = warpSum(sum);
  if (lane == 0) y[row] = sum;
}
