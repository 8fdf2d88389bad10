// A Strand gives the bases after a place, or those before it, eight at a time, with one aligned load for each eight.
template <int Step>
struct Strand {
  const uint64_t* words;
  int count, at, shift;
  uint64_t held;

  __device__ Strand(const uint64_t* w, int size, int place) : words(w), count(size / 8), at(place >> 3), shift(place % 8 * 8) { held = load(); }
  __device__ uint64_t load() const { return __ldg(words + clampTo(at, count)); }
  __device__ uint64_t next() {
    at += Step;
    uint64_t fresh = load(), low = Step > 0 ? held : fresh, high = Step > 0 ? fresh : held;
    held = fresh;
    return low >> shift | high << 1 << (63 - shift);
  }
};

// extend returns the best length and its score. Neither sequence ends within room bases.
template <int Step>
__device__ int2 extend(Strand<Step> target, Strand<Step> query, int room, const int* scores, int drop) {
  int score = 0, best = 0, length = 0;
  bool alive = true;
  for (int n = 0; alive && n < room; n += 8) {
    // Each byte is the offset of a score.
    uint64_t both = target.next() << 4 | query.next() << 2;
    Pack<unsigned, 2> offsets = {unsigned(both), unsigned(both >> 32)};
#pragma unroll
    for (int k = 0; k < 8; k++) {
      score += *reinterpret_cast<const int*>(reinterpret_cast<const char*>(scores) + byteOf(offsets, Step > 0 ? k : 7 - k));
      alive &= (k < room - n) & (score >= best - drop);
      if (alive & (score > best)) best = score, length = n + k + 1;
    }
  }
  return {length, best};
}

KERNEL xDrop(int3* R segments, const int2* R seeds, const uint64_t* R target, const uint64_t* R query, const int* R matrix, int drop,
             int targetSize, int querySize, int n) {
  __shared__ int scores[16];
  if (threadIdx.x < 16) scores[threadIdx.x] = matrix[threadIdx.x];
  __syncthreads();
  int k = globalX();
  if (k >= n) return;
  int2 seed = seeds[k];
  int2 left = extend<-1>({target, targetSize, seed.x}, {query, querySize, seed.y}, min(seed.x, seed.y), scores, drop);
  int2 right = extend<1>({target, targetSize, seed.x}, {query, querySize, seed.y}, min(targetSize - seed.x, querySize - seed.y), scores, drop);
  segments[k] = {left.x, right.x, left.y + right.y};
}
