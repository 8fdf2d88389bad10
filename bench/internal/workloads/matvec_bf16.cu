// addPairs adds the products of two pairs of bfloat16.
__device__ float addPairs(unsigned a, unsigned b, float sum) {
  sum += __uint_as_float(a << 16) * __uint_as_float(b << 16);
  return sum + __uint_as_float(a & 0xffff0000) * __uint_as_float(b & 0xffff0000);
}

KERNEL matvecBF16(float* R y, const uint4* R w, const uint4* R x, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, packs = cols / 8;
  if (row >= rows) return;
  float sum = 0;
#pragma unroll 4
  for (int i = lane; i < packs; i += 32) {
    uint4 a = w[row * packs + i], b = x[i];
    sum = addPairs(a.w, b.w, addPairs(a.z, b.z, addPairs(a.y, b.y, addPairs(a.x, b.x, sum))));
  }
  sum = warpSum(sum);
  if (lane == 0) y[row] = sum;
}
