// Word k holds a lane's cells k and k+4, in 16 bits each. No half is ever negative, so one 32-bit sum serves both.
KERNEL msv(int* R scores, const uint8_t* R residues, const int* R starts, const uint2* R costs, int bias, int enter, int leave, int n) {
  int protein = globalX() >> 5, lane = threadIdx.x & 31, best = 0;
  if (protein >= n) return;
  unsigned cells[4] = {}, biases = bias * 0x10001;
  int last = starts[protein + 1];
#pragma unroll 4
  for (int i = starts[protein]; i < last; i++) {
    uint2 row = costs[residues[i] * 32 + lane];
    unsigned begin = (max(190, best) - enter) * 0x10001, before = __shfl_up_sync(~0u, cells[3], 1);
    unsigned diagonal = __byte_perm(lane ? before : 0, cells[3], 0x5432);
    unsigned low = __byte_perm(row.x, row.y, 0x5410), high = __byte_perm(row.x, row.y, 0x7632);
#pragma unroll
    for (int k = 0; k < 4; k++) {
      unsigned cost = __byte_perm(k < 2 ? low : high, 0, k % 2 ? 0x4341 : 0x4240), old = cells[k];
      cells[k] = __viaddmax_s16x2(__vmaxs2(diagonal, begin), biases, cost) - cost;
      diagonal = old;
    }
    unsigned ends = __vmaxs2(__vimax3_s16x2(cells[0], cells[1], cells[2]), cells[3]);
    int end = __reduce_max_sync(~0u, max(ends & 0xffff, ends >> 16));
    if (end + bias >= 255) {
      best = 255;
      break;
    }
    best = max(best, end - leave);
  }
  if (lane == 0) scores[protein] = best;
}
