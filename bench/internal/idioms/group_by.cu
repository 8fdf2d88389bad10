struct Total { double sum; unsigned long long count; };

// Each thread has a sum and a count for each group in shared memory, so the loop needs no atomics.
KERNEL groupBy(Total* R totals, const uchar4* R group, const double2* R value, int quads, int groups) {
  extern __shared__ double shared[];
  double* sums = shared + threadIdx.x;
  int* counts = (int*)(shared + groups * blockDim.x) + threadIdx.x;
  for (int g = 0; g < groups; g++) sums[g * blockDim.x] = 0, counts[g * blockDim.x] = 0;
  auto add = [&](int g, double v) { sums[g * blockDim.x] += v, counts[g * blockDim.x]++; };
  for (int i = globalX(); i < quads; i += gridDim.x * blockDim.x) {
    uchar4 g = group[i];
    double2 u = value[2 * i], v = value[2 * i + 1];
    add(g.x, u.x), add(g.y, u.y), add(g.z, v.x), add(g.w, v.y);
  }
  __syncthreads();
  // A warp adds up a group.
  int lane = threadIdx.x % 32;
  for (int g = threadIdx.x / 32; g < groups; g += blockDim.x / 32) {
    double sum = 0;
    int count = 0;
    for (int k = g * blockDim.x + lane - threadIdx.x, left = blockDim.x; left > 0; k += 32, left -= 32)
      sum += sums[k], count += counts[k];
    sum = warpSum(sum), count = warpSum(count);
    if (lane == 0) atomicAdd(&totals[g].sum, sum), atomicAdd(&totals[g].count, count);
  }
}
