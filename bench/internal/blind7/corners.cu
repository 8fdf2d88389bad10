__device__ inline bool hasArc(unsigned mask) {
  mask *= 0x10001;
  unsigned run = mask & mask >> 1;
  run &= run >> 2;
  run &= run >> 4;
  return run & mask >> 8;
}

// The masks collect sign bits, so they run round the ring backwards, which leaves an arc an arc.
__device__ inline unsigned cornerScore(const uint8_t* R p, int width, int threshold) {
  constexpr int dx[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  int centre = __ldg(p), hi = centre + threshold, lo = centre - threshold;
  unsigned brighter = 0, darker = 0, total = 0;
#pragma unroll
  for (int k = 0; k < 16; k++) {
    int v = __ldg(p + dx[(k + 12) % 16] * width + dx[k]);
    brighter = __funnelshift_l(hi - v, brighter, 1), darker = __funnelshift_l(v - lo, darker, 1);
    total = __sad(v, centre, total);
  }
  return hasArc(brighter) | hasArc(darker) ? total : 0;
}

KERNEL corners1(uint16_t* R scores, const uint8_t* R gray, int width, int height, int threshold) {
  int x = globalX(), y = globalY();
  if (x >= width || y >= height) return;
  unsigned score = 0;
  if (x >= 3 && x < width - 3 && y >= 3 && y < height - 3) {
    const uint8_t* p = gray + (y * width + x);
    auto contrast = [&](int offset) { return abs(p[offset] - p[0]); };
    if (min(max(contrast(-3 * width), contrast(3 * width)), max(contrast(-3), contrast(3))) > threshold) score = cornerScore(p, width, threshold);
  }
  scores[y * width + x] = score;
}

// A thread takes the 4 pixels of a word, and makes the first test of them all at once. The width is a multiple of 4.
KERNEL corners4(uint64_t* R scores, const unsigned* R gray, int width, int height, int threshold) {
  int x = globalX(), y = globalY(), words = width >> 2, at = y * words + x;
  if (x >= words || y >= height) return;
  uint64_t four = 0;
  if (y >= 3 && y < height - 3) {
    const unsigned* p = gray + at;
    unsigned centre = p[0], limit = threshold * 0x01010101u;
    auto differs = [&](unsigned word) { return __vcmpgtu4(__vabsdiffu4(word, centre), limit); };
    unsigned left = __byte_perm(p[-1], centre, 0x4321), right = __byte_perm(centre, p[1], 0x6543);
    unsigned inside = (x == 0 ? 0x80000000 : 0x80808080) & (x == words - 1 ? 0x80 : 0x80808080);
    for (unsigned todo = (differs(p[-3 * words]) | differs(p[3 * words])) & (differs(left) | differs(right)) & inside; todo; todo &= todo - 1) {
      int k = (__ffs(todo) - 1) >> 3;
      four |= uint64_t(cornerScore(reinterpret_cast<const uint8_t*>(p) + k, width, threshold)) << 16 * k;
    }
  }
  scores[at] = four;
}
