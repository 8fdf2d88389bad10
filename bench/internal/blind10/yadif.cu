// threeBytes returns bytes k to k+2 of words, for a constant k.
template <int N>
__device__ unsigned threeBytes(const unsigned (&words)[N], int k) {
  if (k % 4 < 2) return __byte_perm(words[k / 4], 0, 0x4210 + k % 4 * 0x111);
  return __funnelshift_r(words[k / 4], words[k / 4 + 1], k % 4 * 8) & 0xffffff;
}

// A thread takes N words of an even row and of the odd row under it, and width counts such runs.
template <int N, class Run = Pack<unsigned, N>>
__device__ void yadif(Run* R out, const Run* R previous, const Run* R current, const Run* R next, int width, int height) {
  int x = globalX(), y = 2 * globalY() + 1;
  if (x >= width || y >= height) return;
  int i = y * width + x, up = i - width, down = i + width;
  Run top = current[up], now = current[i];
  out[up] = top;
  if (y < 2 || y >= height - 2) {
    out[i] = now;
    return;
  }
  Run bottom = current[down], before = previous[i], topBefore = previous[up], bottomBefore = previous[down];
  Run topAfter = next[up], bottomAfter = next[down], high = current[up - width], highBefore = previous[up - width];
  Run low = current[down + width], lowBefore = previous[down + width], result;
  // At the sides, these words come from the next row or the last, and are not used.
  const unsigned* words = reinterpret_cast<const unsigned*>(current);
  unsigned tops[N + 2], bottoms[N + 2];
  tops[0] = words[up * N - 1], tops[N + 1] = words[up * N + N];
  bottoms[0] = words[down * N - 1], bottoms[N + 1] = words[down * N + N];
#pragma unroll
  for (int w = 0; w < N; w++) {
    tops[w + 1] = top[w], bottoms[w + 1] = bottom[w];
    // Averages and differences over time take four pixels at once.
    high[w] = __vhaddu4(high[w], highBefore[w]), low[w] = __vhaddu4(low[w], lowBefore[w]);
  }
#pragma unroll
  for (int w = 0; w < N; w++) {
    Pack<unsigned, 1> stills = {__vhaddu4(before[w], now[w])}, moved = {__vabsdiffu4(before[w], now[w])};
    Pack<unsigned, 1> since = {__vhaddu4(__vabsdiffu4(topBefore[w], top[w]), __vabsdiffu4(bottomBefore[w], bottom[w]))};
    Pack<unsigned, 1> until = {__vhaddu4(__vabsdiffu4(topAfter[w], top[w]), __vabsdiffu4(bottomAfter[w], bottom[w]))};
    result[w] = 0;
#pragma unroll
    for (int b = 0; b < 4; b++) {
      int k = 4 * w + b, above = byteOf(top, k), below = byteOf(bottom, k), twice = above + below;
      auto mismatch = [&](int slope) { return int(__vsadu4(threeBytes(tops, k + 3 + slope), threeBytes(bottoms, k + 3 - slope))); };
      auto pixel = [](const unsigned* row, int at) { return int(__byte_perm(row[at / 4], 0, 0x4440 + at % 4)); };
      int least = mismatch(0) - 1;
      auto attempt = [&](int slope, bool allowed) {
        int score = mismatch(slope);
        bool better = allowed & (score < least);
        if (better) least = score, twice = pixel(tops, k + 4 + slope) + pixel(bottoms, k + 4 - slope);
        return better;
      };
      bool inside = (k >= 3 || x > 0) && (k < 4 * N - 3 || x < width - 1);
      attempt(-2, attempt(-1, inside));
      attempt(2, attempt(1, inside));
      int motion = max(byteOf(moved, b) >> 1, max(byteOf(since, b), byteOf(until, b)));
      int still = byteOf(stills, b), higher = byteOf(high, k) - above, lower = byteOf(low, k) - below;
      motion = max(motion, min(min(still - above, still - below), max(higher, lower)));
      motion = max(motion, -max(max(still - above, still - below), min(higher, lower)));
      result[w] += unsigned(min(max(twice >> 1, still - motion), still + motion)) << 8 * b;
    }
  }
  out[i] = result;
}

#define YADIF(name, N) \
  KERNEL name(Pack<unsigned, N>* R out, const Pack<unsigned, N>* R previous, const Pack<unsigned, N>* R current, \
              const Pack<unsigned, N>* R next, int width, int height) { \
    yadif<N>(out, previous, current, next, width, height); \
  }
YADIF(yadif4, 1)
YADIF(yadif8, 2)
YADIF(yadif16, 4)
