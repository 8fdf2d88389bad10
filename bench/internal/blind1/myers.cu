// The table of matches is two words, for the two bits of each letter's code, so that it stays in registers.
KERNEL myers(int* R distance, const Pack<unsigned, 4>* R reads, const unsigned char* R genome, const int* R starts, int n,
             int window) {
  int i = globalX();
  if (i >= n) return;
  uint64_t low = 0, high = 0;
#pragma unroll
  for (int p = 0; p < 4; p++) {
    auto bases = reads[4 * i + p];
#pragma unroll
    for (int k = 0; k < 16; k++) {
      uint64_t base = byteOf(bases, k);
      low |= (base >> 1 & 1) << (16 * p + k), high |= (base >> 2 & 1) << (16 * p + k);
    }
  }
  const unsigned char* text = genome + starts[i];
  uint64_t plus = ~0ull, minus = 0;
  int score = 64, best = 64;
#pragma unroll 8
  for (int j = 0; j < window; j++) {
    int base = text[j];
    uint64_t eq = (base & 2 ? low : ~low) & (base & 4 ? high : ~high);
    uint64_t xv = eq | minus, xh = (((eq & plus) + plus) ^ plus) | eq;
    uint64_t rise = minus | ~(xh | plus), fall = plus & xh;
    score += int(rise >> 63) - int(fall >> 63);
    plus = fall << 1 | ~(xv | rise << 1), minus = rise << 1 & xv;
    best = min(best, score);
  }
  distance[i] = best;
}
