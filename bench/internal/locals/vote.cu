KERNEL vote(int* R winners, const int* R ballots, const float* R weights, int n, int trees, int classes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sums[8] = {};
#pragma unroll 8
  for (int tree = 0; tree < trees; tree++) {
    int ballot = ballots[tree * n + i];
    float w = weights[tree];
#pragma unroll
    for (int c = 0; c < 8; c++)
      if (c == ballot) sums[c] += w;
  }
  int winner = 0;
  float most = sums[0];
#pragma unroll
  for (int c = 1; c < 8; c++)
    if (c < classes && sums[c] > most) winner = c, most = sums[c];
  winners[i] = winner;
}
