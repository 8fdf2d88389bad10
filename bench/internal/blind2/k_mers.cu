KERNEL kmers(unsigned* R counts, const Pack<unsigned, 4>* R reads, int n, int packs, int k) {
  int i = globalX();
  if (i >= n) return;
  unsigned forward = 0, reverse = 0, mask = ~0u >> (32 - 2 * k);
  int known = 0;
  for (int p = 0; p < packs; p++) {
    auto bases = reads[i * packs + p];
#pragma unroll
    for (int j = 0; j < 16; j++) {
      unsigned base = byteOf(bases, j), code = (base >> 1 ^ base >> 2) & 3;
      known = __byte_perm('A' | 'C' << 8 | 'G' << 16 | 'T' << 24, 0, 0x4440 + code) == base ? known + 1 : 0;
      forward = (forward << 2 | code) & mask;
      reverse = reverse >> 2 | (3 - code) << (2 * k - 2);
      if (known >= k) atomicAdd(&counts[min(forward, reverse)], 1);
    }
  }
}
