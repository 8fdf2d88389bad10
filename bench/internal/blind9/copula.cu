struct alignas(16) Loan { float threshold, loading, loss; int sector; };

// The generator of Go's math/rand/v2: PCG with 128 bits of state and the DXSM output.
struct PCG {
  uint64_t high, low;

  // Returns the 24 bits that Rand.Float32 divides by 2²⁴.
  __device__ unsigned next() {
    using Wide = unsigned __int128;
    Wide state = (Wide(high) << 64 | low) * (Wide(2549297995355413924) << 64 | 4865540595714422341) +
                 (Wide(6364136223846793005) << 64 | 1442695040888963407);
    high = state >> 64, low = state;
    uint64_t x = (high ^ high >> 32) * 0xda942042e4dd58b5;
    return unsigned((x ^ x >> 48) * (low | 1) >> 32) & 0xffffff;
  }
};

KERNEL copula(float* R losses, const float* R factors, const Loan* R loans, uint64_t seed, int size, int n) {
  int s = globalX();
  if (s >= n) return;
  PCG random = {seed, unsigned(s)};
  float total = 0;
#pragma unroll 4
  for (int i = 0; i < size; i++) {
    Loan l = loans[i];
    float level = l.threshold - l.loading * factors[l.sector * n + s];
    if (random.next() * 0x1p-23f < erfcf(level * -0.70710678f)) total += l.loss;
  }
  losses[s] = total;
}
