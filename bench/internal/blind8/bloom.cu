using Bucket = Pack<unsigned, 8>;

__device__ inline uint64_t xxHash(uint64_t key) {
  constexpr uint64_t p1 = 0x9e3779b185ebca87, p2 = 0xc2b2ae3d27d4eb4f, p3 = 0x165667b19e3779f9, p4 = 0x85ebca77c2b2ae63, p5 = 0x27d4eb2f165667c5;
  uint64_t x = key * p2;
  x = (p5 + 8) ^ (x << 31 | x >> 33) * p1;
  x = (x << 27 | x >> 37) * p1 + p4;
  x = (x ^ x >> 33) * p2;
  x = (x ^ x >> 29) * p3;
  return x ^ x >> 32;
}

// The second half of a bucket is fetched only for a key that passes the first.
__device__ inline bool mayHold(const Bucket* R filter, unsigned buckets, uint64_t key) {
  uint64_t hash = xxHash(key);
  const uint4* halves = reinterpret_cast<const uint4*>(filter + __umulhi(hash >> 32, buckets));
  auto bit = [&](unsigned word, unsigned salt) { return word >> (unsigned(hash) * salt >> 27); };
  uint4 b = __ldg(halves);
  if (!(bit(b.x, 0x47b6137b) & bit(b.y, 0x44974d91) & bit(b.z, 0x8824ad5b) & bit(b.w, 0xa2b7289d) & 1)) return false;
  b = __ldg(halves + 1);
  return bit(b.x, 0x705495c7) & bit(b.y, 0x2df1424b) & bit(b.z, 0x9efc4947) & bit(b.w, 0x5c6bfb31) & 1;
}

KERNEL bloom1(bool* R maybe, const uint64_t* R keys, const Bucket* R filter, int buckets, int n) {
  int i = globalX();
  if (i < n) maybe[i] = mayHold(filter, buckets, keys[i]);
}

// A thread takes 4 keys, and n counts fours.
KERNEL bloom4(unsigned* R maybe, const Pack<uint64_t, 4>* R keys, const Bucket* R filter, int buckets, int n) {
  int i = globalX();
  if (i >= n) return;
  Pack<uint64_t, 4> four = keys[i];
  unsigned marks = 0;
#pragma unroll
  for (int k = 0; k < 4; k++) marks |= unsigned(mayHold(filter, buckets, four[k])) << 8 * k;
  maybe[i] = marks;
}
