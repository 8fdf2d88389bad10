// The target passes through registers, 16 letters at a time.
KERNEL banded(int* R scores, const Pack<unsigned, 4>* R reads, const Pack<unsigned, 4>* R targets, int n, int packs,
              int match, int mismatch, int gap) {
  int id = globalX();
  if (id >= n) return;
  reads += id * packs, targets += id * (packs + 1);
  int row[17] = {}, best = 0;
  auto here = targets[0];
  for (int p = 0; p < packs; p++) {
    auto read = reads[p], ahead = targets[p + 1];
#pragma unroll
    for (int i = 0; i < 16; i++) {
      int base = byteOf(read, i), left = 0;
#pragma unroll
      for (int k = 0; k < 16; k++) {
        int letter = i + k < 16 ? byteOf(here, i + k) : byteOf(ahead, i + k - 16);
        row[k] = left = __viaddmax_s32_relu(max(row[k + 1], left), -gap, row[k] + (base == letter ? match : mismatch));
        best = max(best, left);
      }
    }
    here = ahead;
  }
  scores[id] = best;
}
