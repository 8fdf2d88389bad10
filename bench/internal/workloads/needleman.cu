struct Scoring { int match, mismatch, gap; };
struct Pair { int a, b, end; };

KERNEL needleman(int* R scores, const unsigned char* R text, const Pair* R pairs, Scoring sc, int width) {
  extern __shared__ int shared[];
  Pair p = pairs[blockIdx.x];
  const unsigned char *a = text + p.a, *b = text + p.b;
  int na = p.b - p.a, nb = p.end - p.b;
  int *older = shared, *old = shared + width, *cur = shared + 2 * width;
  for (int d = 0; d <= na + nb; d++) {
    for (int i = max(0, d - nb) + threadIdx.x; i <= min(d, na); i += blockDim.x) {
      if (i == 0 || i == d) {
        cur[i] = d * sc.gap;
        continue;
      }
      int sub = a[i - 1] == b[d - i - 1] ? sc.match : sc.mismatch;
      cur[i] = max(older[i - 1] + sub, max(old[i - 1] + sc.gap, old[i] + sc.gap));
    }
    __syncthreads();
    int* spare = older;
    older = old, old = cur, cur = spare;
  }
  if (threadIdx.x == 0) scores[blockIdx.x] = old[na];
}
