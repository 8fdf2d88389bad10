__device__ inline int warpTotal(int v) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0u, v);
#else
  return warpSum(v);
#endif
}

// A block of 256 threads takes 8 variants. The halves of a word are interleaved, so that each count is of 32 bits.
KERNEL __launch_bounds__(256) association(double* R pValues, const uint2* R genotypes, const uint2* R cases, int words, int variants) {
  constexpr unsigned even = 0x55555555, odd = ~even;
  int variant = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (variant >= variants) return;
  genotypes += variant * words;
  int known = 0, one = 0, two = 0, illKnown = 0, illOne = 0, illTwo = 0;
#pragma unroll 8
  for (int i = lane; i < words; i += 32) {
    uint2 word = genotypes[i], group = cases[i];
    unsigned low = (word.x & even) | (word.y << 1 & odd), high = (word.x >> 1 & even) | (word.y & odd), ill = group.x + 2 * group.y;
    known += __popc(high | ~low), one += __popc(high & ~low), two += __popc(high & low);
    illKnown += __popc((high | ~low) & ill), illOne += __popc(high & ~low & ill), illTwo += __popc(high & low & ill);
  }
  known = warpTotal(known), one = warpTotal(one), two = warpTotal(two), illKnown = warpTotal(illKnown);
  int illCopies = warpTotal(illOne + 2 * illTwo);
  if (lane != 0) return;
  double n = known, r = illKnown, copies = one + 2 * two, squares = one + 4 * two, trend = n * illCopies - r * copies;
  pValues[variant] = erfc(sqrt(n * trend * trend / (r * (n - r) * (n * squares - copies * copies)) / 2));
}
