struct alignas(16) Alignment { unsigned position, firstBase, firstOp, endOp; };

// A warp takes a read. A tally is 6 counts.
KERNEL pileup(int* R tallies, const Alignment* R reads, const unsigned* R cigars, const uint8_t* R bases, const uint8_t* R qualities,
              int leastQuality, int n) {
  unsigned i = unsigned(globalX()) / 32, lane = threadIdx.x % 32;
  if (i >= n) return;
  Alignment read = reads[i];
  unsigned place = read.position, base = read.firstBase;
  for (unsigned at = read.firstOp; at < read.endOp; at++) {
    unsigned op = __ldg(cigars + at) & 15, length = __ldg(cigars + at) >> 4;
    if (op == 0) {
      for (unsigned k = lane; k < length; k += 32) {
        int letter = __ldg(bases + (base + k)), quality = __ldg(qualities + (base + k));
        if (quality >= leastQuality) atomicAdd(tallies + (6 * (place + k) + letter), 1);
      }
      place += length, base += length;
    } else if (op == 1) {
      if (lane == 0) atomicAdd(tallies + (6 * place + 5), 1);
      base += length;
    } else if (op == 2) {
      for (unsigned k = lane; k < length; k += 32) atomicAdd(tallies + (6 * (place + k) + 4), 1);
      place += length;
    } else if (op == 4) {
      base += length;
    }
  }
}
