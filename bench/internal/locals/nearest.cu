KERNEL nearest(int* R out, const float4* R queries, const float4* R points, int n, int m, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  // The list ends at the last element whatever k is, so that every index is a constant.
  float best[16];
  int index[16];
#pragma unroll
  for (int j = 0; j < 16; j++) best[j] = j < 16 - k ? -1 : FLT_MAX, index[j] = 0;
  float4 q = queries[i];
  for (int at = 0; at < m; at++) {
    float4 p = points[at];
    float x = p.x - q.x, y = p.y - q.y, z = p.z - q.z, w = p.w - q.w, d = x * x + y * y + z * z + w * w;
    if (d >= best[15]) continue;
#pragma unroll
    for (int j = 15; j > 0; j--) {
      if (best[j - 1] > d) best[j] = best[j - 1], index[j] = index[j - 1];
      else if (best[j] > d) best[j] = d, index[j] = at;
    }
    if (best[0] > d) best[0] = d, index[0] = at;
  }
#pragma unroll
  for (int j = 0; j < 16; j++)
    if (j >= 16 - k) out[(j - 16 + k) * n + i] = index[j];
}
