KERNEL revenue(unsigned long long* R total, const Pack<int, 4>* R shipped, const Pack<int, 4>* R quantities,
               const Pack<int, 4>* R discounts, const long long* R price, int quads, int from, int to, int discount,
               int quantity) {
  __shared__ long long partial[32];
  long long sum = 0;
  for (int i = globalX(); i < quads; i += gridDim.x * blockDim.x) {
    // A column is read only if one of the four rows has passed so far.
    auto day = shipped[i];
    bool pass[4];
#pragma unroll
    for (int k = 0; k < 4; k++) pass[k] = day[k] >= from && day[k] < to;
    if (!(pass[0] | pass[1] | pass[2] | pass[3])) continue;
    auto d = discounts[i];
#pragma unroll
    for (int k = 0; k < 4; k++) pass[k] &= d[k] >= discount - 1 && d[k] <= discount + 1;
    if (!(pass[0] | pass[1] | pass[2] | pass[3])) continue;
    auto q = quantities[i];
    long long p[4];
#pragma unroll
    for (int k = 0; k < 4; k++) p[k] = pass[k] && q[k] < quantity ? price[4 * i + k] : 0;
#pragma unroll
    for (int k = 0; k < 4; k++) sum += p[k] * d[k];
  }
  sum = warpSum(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warpSum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
