__device__ inline unsigned murmurAdd(unsigned hash, unsigned word) {
  word *= 0xcc9e2d51;
  hash ^= __funnelshift_l(word, word, 15) * 0x1b873593;
  return __funnelshift_l(hash, hash, 13) * 5 + 0xe6546b64;
}

__device__ inline unsigned murmurFinish(unsigned hash, unsigned length) {
  hash ^= length;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

// A name is read in aligned words, which may reach into the buffer's padding.
KERNEL murmur(int* R partitions, const uint2* R ids, const unsigned* R offsets, const unsigned* R names, const unsigned* R dates,
              const uint8_t* R valid, int count, int n) {
  unsigned i = globalX();
  if (i >= n) return;
  uint2 id = ids[i];
  unsigned start = offsets[i], length = offsets[i + 1] - start, date = dates[i], mask = valid[i / 8], shift = start % 4 * 8;
  names += start / 4;
  unsigned low = names[0], high = names[1], hash = murmurFinish(murmurAdd(murmurAdd(42, id.x), id.y), 8);
#pragma unroll 2
  for (unsigned k = 0; k < length / 4; k++) {
    hash = murmurAdd(hash, __funnelshift_r(low, high, shift));
    low = high, high = names[k + 2];
  }
  unsigned tail = __funnelshift_r(low, high, shift);
#pragma unroll
  for (int k = 0; k < 3; k++)
    if (k < length % 4) hash = murmurAdd(hash, int8_t(tail >> 8 * k));
  hash = murmurFinish(hash, length);
  if (mask >> i % 8 & 1) hash = murmurFinish(murmurAdd(hash, date), 4);
  int partition = int(hash) % count;
  partitions[i] = partition < 0 ? partition + count : partition;
}
