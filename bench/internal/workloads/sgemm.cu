constexpr int gemmTile = 128, gemmDepth = 8;

KERNEL __launch_bounds__(256) sgemm(float* R c, const float* R a, const float* R b, int n) {
  __shared__ __align__(16) float as[gemmDepth][gemmTile], bs[gemmDepth][gemmTile];
  int id = threadIdx.x, top = blockIdx.y * gemmTile, left = blockIdx.x * gemmTile;
  int row = id / 16 * 4, col = id % 16 * 4;
  int aRow = id / 2, aCol = id % 2 * 4, bRow = id / 32, bCol = id % 32 * 4;
  float sum[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += gemmDepth) {
    float4 v = *(const float4*)&a[(top + aRow) * n + k0 + aCol];
    as[aCol][aRow] = v.x, as[aCol + 1][aRow] = v.y, as[aCol + 2][aRow] = v.z, as[aCol + 3][aRow] = v.w;
    *(float4*)&bs[bRow][bCol] = *(const float4*)&b[(k0 + bRow) * n + left + bCol];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < gemmDepth; k++) {
      float x[8], y[8];
#pragma unroll
      for (int i = 0; i < 8; i++) x[i] = as[k][row + i / 4 * 64 + i % 4], y[i] = bs[k][col + i / 4 * 64 + i % 4];
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) sum[i][j] += x[i] * y[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
#pragma unroll
    for (int j = 0; j < 8; j += 4)
      *(float4*)&c[(top + row + i / 4 * 64 + i % 4) * n + left + col + j * 16] =
          make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}
