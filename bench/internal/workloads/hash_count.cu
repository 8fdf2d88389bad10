struct Slot { unsigned key, count; };

__device__ unsigned mix(unsigned k) {
  k = (k ^ k >> 16) * 0x85ebca6b;
  k = (k ^ k >> 13) * 0xc2b2ae35;
  return k ^ k >> 16;
}

KERNEL hashCount(Slot* R table, const unsigned* R keys, int n, int slots) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned key = keys[i], mask = slots - 1;
  for (unsigned at = mix(key) & mask;; at = (at + 1) & mask) {
    unsigned old = atomicCAS(&table[at].key, 0, key);
    if (old == 0 || old == key) {
      atomicAdd(&table[at].count, 1);
      return;
    }
  }
}
