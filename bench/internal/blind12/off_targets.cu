// A thread takes N sites. A base has one of four bits, so two words share one, and the bits that a guide leaves are its matches.
template <int N>
__device__ void offTargets(int* R counts, const unsigned* R genome, const unsigned* R sites, const unsigned* R guides, int limit, int count, int n) {
  int first = globalX() * N;
  if (first >= n) return;
  unsigned site[N][3];
#pragma unroll
  for (int j = 0; j < N; j++) {
    unsigned at = sites[min(first + j, n - 1)], words[5];
    const unsigned* from = genome + at / 4;
#pragma unroll
    for (int k = 0; k < 5; k++) words[k] = __funnelshift_r(from[k], from[k + 1], at % 4 * 8);
    site[j][0] = words[0] + 16 * words[1], site[j][1] = words[2] + 16 * words[3], site[j][2] = words[4];
  }
#pragma unroll 4
  for (int g = 0; g < count; g++) {
    const unsigned* guide = guides + 5 * g;
    unsigned a = guide[0] + 16 * guide[1], b = guide[2] + 16 * guide[3], c = guide[4];
#pragma unroll
    for (int j = 0; j < N; j++) {
      int mismatches = 20 - __popc(site[j][0] & a) - __popc(site[j][1] & b) - __popc(site[j][2] & c);
      if (mismatches <= limit && first + j < n) atomicAdd(&counts[g * (limit + 1) + mismatches], 1);
    }
  }
}

KERNEL offTargets1(int* R counts, const unsigned* R genome, const unsigned* R sites, const unsigned* R guides, int limit, int count, int n) {
  offTargets<1>(counts, genome, sites, guides, limit, count, n);
}

KERNEL offTargets4(int* R counts, const unsigned* R genome, const unsigned* R sites, const unsigned* R guides, int limit, int count, int n) {
  offTargets<4>(counts, genome, sites, guides, limit, count, n);
}
