// packBases returns the two-bit codes of 8 letters, the first lowest.
__device__ inline unsigned packBases(uint2 letters) {
  return __byte_perm((letters.x >> 1 & 0x03030303) * 0x01041040, (letters.y >> 1 & 0x03030303) * 0x01041040, 0x73) & 0xffff;
}

// Each of a block's 128 threads keeps its counts in one bank of shared memory. A read has at least 9 words of 8 bases.
template <class Count>
__device__ void dust(int* R scores, const uint2* R reads, int words, int n) {
  constexpr unsigned perWord = 4 / sizeof(Count);
  __shared__ unsigned table[64 / perWord][128];
  int r = globalX();
  if (r >= n) return;
#pragma unroll
  for (int k = 0; k < 64 / perWord; k++) table[k][threadIdx.x] = 0;
  auto count = [&](unsigned code) -> Count& { return reinterpret_cast<Count*>(&table[code / perWord][threadIdx.x])[code % perWord]; };
  reads += r * words;
  int pairs = 0, most = 0;
  unsigned entering = packBases(reads[0]), leaving = entering;
#pragma unroll
  for (int k = 0; k < 6; k++) pairs += count(entering >> 2 * k & 63)++;
  entering <<= 4;
#pragma unroll
  for (int w = 1; w < 8; w++) {
    entering = entering >> 16 | packBases(reads[w]) << 4;
#pragma unroll
    for (int k = 0; k < 8; k++) pairs += count(entering >> 2 * k & 63)++;
  }
  most = pairs;
  for (int w = 8; w < words; w++) {
    entering = entering >> 16 | packBases(reads[w]) << 4;
    leaving |= packBases(reads[w - 7]) << 16;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      pairs -= --count(leaving >> 2 * k & 63);
      pairs += count(entering >> 2 * k & 63)++;
      most = max(most, pairs);
    }
    leaving >>= 16;
  }
  scores[r] = most;
}

KERNEL __launch_bounds__(128) dust8(int* R scores, const uint2* R reads, int words, int n) { dust<uint8_t>(scores, reads, words, n); }
KERNEL __launch_bounds__(128) dust32(int* R scores, const uint2* R reads, int words, int n) { dust<unsigned>(scores, reads, words, n); }
