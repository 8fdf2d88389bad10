using Ints = Pack<int, 4>;

// Each thread of 128 has totals of its own, in shared memory or in registers. It takes 4 rows at a time, and n counts fours.
template <bool inShared>
__device__ void pricingSummary(unsigned long long* R groups, const Pack<int64_t, 4>* R price, const Ints* R quantity, const Ints* R discount,
                               const Ints* R tax, const Ints* R shipped, const unsigned* R flag, const unsigned* R status, int cutoff, int n) {
  __shared__ long long shared[inShared ? 36 : 1][128];
  long long own[36] = {};
  if constexpr (inShared) {
#pragma unroll
    for (int j = 0; j < 36; j++) shared[j][threadIdx.x] = 0;
  }
  for (int i = globalX(); i < n; i += gridDim.x * 128) {
    Pack<int64_t, 4> p = price[i];
    Ints q = quantity[i], d = discount[i], t = tax[i], date = shipped[i];
    unsigned codes = 2 * flag[i] + status[i];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int group = date[k] <= cutoff ? codes >> 8 * k & 255 : 6;
      long long discounted = p[k] * (100 - d[k]), terms[6] = {q[k], p[k], discounted, discounted * (100 + t[k]), d[k], 1};
      if constexpr (inShared) {
#pragma unroll
        for (int j = 0; j < 6; j++)
          if (group < 6) shared[6 * group + j][threadIdx.x] += terms[j];
      } else {
#pragma unroll
        for (int j = 0; j < 36; j++)
          if (group == j / 6) own[j] += terms[j % 6];
      }
    }
  }
  __shared__ long long warps[4][36];
#pragma unroll
  for (int j = 0; j < 36; j++) {
    if constexpr (inShared) own[j] = shared[j][threadIdx.x];
    long long sum = warpSum(own[j]);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32][j] = sum;
  }
  __syncthreads();
  if (int j = threadIdx.x; j < 36) atomicAdd(groups + j, warps[0][j] + warps[1][j] + warps[2][j] + warps[3][j]);
}

KERNEL __launch_bounds__(128, 5) pricingShared(unsigned long long* R groups, const Pack<int64_t, 4>* R price, const Ints* R quantity,
                                               const Ints* R discount, const Ints* R tax, const Ints* R shipped, const unsigned* R flag,
                                               const unsigned* R status, int cutoff, int n) {
  pricingSummary<true>(groups, price, quantity, discount, tax, shipped, flag, status, cutoff, n);
}

KERNEL __launch_bounds__(128, 4) pricingRegisters(unsigned long long* R groups, const Pack<int64_t, 4>* R price, const Ints* R quantity,
                                                  const Ints* R discount, const Ints* R tax, const Ints* R shipped, const unsigned* R flag,
                                                  const unsigned* R status, int cutoff, int n) {
  pricingSummary<false>(groups, price, quantity, discount, tax, shipped, flag, status, cutoff, n);
}
