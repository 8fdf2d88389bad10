KERNEL pagerank(float* R rank, const float* R share, const int* R start, const int* R sources, int n, float damping) {
  int v = unsigned(globalX()) / 32, lane = threadIdx.x % 32;
  if (v >= n) return;
  float sum = 0;
#pragma unroll 2
  for (int k = start[v] + lane, end = start[v + 1]; k < end; k += 32) sum += share[sources[k]];
  sum = warpSum(sum);
  if (lane == 0) rank[v] = (1 - damping) / n + damping * sum;
}
