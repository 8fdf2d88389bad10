KERNEL matvecInt8(float* R y, const int4* R w, const int4* R x, const float* R wScale, const float* R xScale, int rows,
                  int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, packs = cols / 16;
  if (row >= rows) return;
  float sum = 0;
#pragma unroll 4
  for (int i = lane; i < packs; i += 32) {
    int4 a = w[row * packs + i], b = x[i];
    int dot = __dp4a(a.w, b.w, __dp4a(a.z, b.z, __dp4a(a.y, b.y, __dp4a(a.x, b.x, 0))));
    sum += dot * wScale[(row * packs + i) >> 1] * xScale[i >> 1];
  }
  sum = warpSum(sum);
  if (lane == 0) y[row] = sum;
}
